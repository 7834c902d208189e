//! With the Helm chart.

use serde_json::json;

use super::{Pods, Provider, with_traffic};
use crate::support::https::Authority;
use crate::support::objects::{named, object, policy, within};
use crate::support::webhook::eventually;

const UPGRADE: &str = "helm upgrade --install usher $REPOSITORY/host/install/chart -n usher-system --create-namespace \
    --set-file bundle=bundle.json";

#[test]
fn an_install_upgrades_and_an_uninstall_refuse_no_pod() {
    with_traffic(Provider::Gke, Pods::FromImage, |cluster| {
        cluster.sh(UPGRADE);
        cluster.await_rollout();
        cluster.plane.apply(&[named("keep", policy(json!({})))]).exits(0);

        let before = cluster.generations();
        cluster.sh(UPGRADE);
        assert_eq!(cluster.generations(), before);

        // To a certificate under another authority, so that old and new pods need different ones.
        let authority = Authority::new();
        let [certificate, key] = authority.issue_to("usher.usher-system.svc");
        let secret =
            object("v1", "Secret", "usher-tls", json!({"stringData": {"tls.crt": certificate, "tls.key": key}}));
        cluster.plane.create(&within("usher-system", secret));
        cluster.plane.scratch.write("own-ca.pem", authority.pem());
        let values = "--set 'excludedNamespaces={legacy},port=10250,certificate.source=provided' --set-file certificate.ca=own-ca.pem";
        cluster.sh(&format!("{UPGRADE} {values}"));
        cluster.await_rollout();
        assert_eq!(cluster.node.certificates.lock().unwrap().len(), 2);
        eventually("the registration follows the values", || {
            json!(cluster.registered("namespaceSelector")).to_string().contains("legacy").then_some(())
        });

        cluster.traffic.removing(|| drop(cluster.sh("helm uninstall usher -n usher-system")));
        cluster.assert_removed();
    });
}
