//! What kubectl can reach, usher can. Each case is put to both.

use std::net::TcpStream;

use serde_json::json;

use super::{port_of, write_kubeconfig};
use crate::support::cli::{Scratch, tool};
use crate::support::control_plane::ControlPlane;
use crate::support::webhook::{Process, eventually, free_port};

/// `ca.pem`, and an admin's `client.crt` as the Kubernetes manual makes one: without extensions, so of version 1.
pub(super) fn client_authority() -> Scratch {
    let scratch = Scratch::new();
    let new_key = "-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes";
    scratch
        .sh(&format!(
            "openssl req -x509 {new_key} -keyout ca.key -subj /CN=clients -out ca.pem \
            && openssl req -new {new_key} -keyout client.key -subj /O=system:masters/CN=ada -out client.csr \
            && version=$(openssl req -help 2>&1 | grep -o -e -x509v1 | head -1) \
            && if [ -n \"$version\" ]; then openssl req -x509v1 -config /dev/null -in client.csr -CA ca.pem -CAkey ca.key -out client.crt; \
            else openssl x509 -req -in client.csr -CA ca.pem -CAkey ca.key -out client.crt; fi \
            && openssl x509 -in client.crt -noout -text"
        ))
        .exits(0)
        .says("Version: 1 ");
    scratch
}

#[track_caller]
pub(super) fn both_reach(plane: &ControlPlane, environment: &str) {
    plane.sh(&format!("{environment} usher check --live pod.json")).exits(0);
    plane.sh(&format!("{environment} kubectl get --raw /api/v1/namespaces/shop")).exits(0);
}

#[track_caller]
fn neither_reaches(plane: &ControlPlane, environment: &str, why: &str) {
    let refusal = plane.sh(&format!("{environment} usher check --live pod.json")).exits(2).says(why);
    assert!(!refusal.stderr.contains("wrong-password"), "{refusal:?}");
    plane.sh(&format!("{environment} kubectl get --raw /api/v1/namespaces/shop")).exits(1);
}

pub(super) fn the_namespace_is_the_context_s(plane: &ControlPlane) {
    write_kubeconfig(plane, "in-shop", json!({"context": {"namespace": "shop"}}));
    plane.sh("KUBECONFIG=in-shop usher preview-delete deploy/web --live").exits(0);
    plane.sh("KUBECONFIG=in-shop usher preview-delete deploy/web --live -n default").exits(2).says("\"default\"");
    // The pod and the bundle's preset both name none.
    let preset = crate::support::objects::preset("tz", json!({"env": [{"name": "TZ"}]}));
    plane.scratch.write("preset.json", preset.to_string());
    plane.sh("KUBECONFIG=in-shop usher mutate --live -b preset.json pod.json").exits(0).says("TZ");
    both_reach(plane, "KUBECONFIG=missing:in-shop");
}

pub(super) fn a_version_1_client_certificate_logs_in(plane: &ControlPlane) {
    let user = json!({"token": null, "client-certificate": "client.crt", "client-key": "client.key"});
    write_kubeconfig(plane, "certificate", json!({"user": user}));
    both_reach(plane, "KUBECONFIG=certificate");
    plane.sh("kubectl --kubeconfig certificate config view --flatten > flat").exits(0);
    both_reach(plane, "KUBECONFIG=flat");
}

pub(super) fn proxies_are_taken_as_kubectl_takes_them(plane: &ControlPlane) {
    let (server, [http, socks, closed]) = (port_of(plane), [(); 3].map(|()| free_port()));
    let settings = format!("Port {http}\nListen 127.0.0.1\nConnectPort {server}\nBasicAuth ada secret\n");
    plane.scratch.write("tinyproxy.conf", settings);
    let socks_flags = ["-i", "127.0.0.1", "-p", &socks.to_string(), "-u", "ada", "-P", "s@cret"];
    let _proxies = [
        Process::start(tool("tinyproxy").args(["-d", "-c", "tinyproxy.conf"]), &plane.scratch, "http.log"),
        Process::start(tool("microsocks").args(socks_flags), &plane.scratch, "socks.log"),
    ];
    for port in [http, socks] {
        eventually("the proxy listens", || TcpStream::connect(("127.0.0.1", port)).ok());
    }
    let dead = format!("HTTPS_PROXY=http://127.0.0.1:{closed}");
    // Loopback is never sent to HTTPS_PROXY. 127.1 is the same address, but counts as a name.
    both_reach(plane, &dead);
    let by_name = json!({"server": format!("https://127.1:{server}"), "tls-server-name": "127.0.0.1"});
    write_kubeconfig(plane, "by-name", json!({"cluster": by_name}));
    neither_reaches(plane, &format!("KUBECONFIG=by-name {dead}"), &format!("through the proxy 127.0.0.1:{closed}"));
    plane.sh(&format!("KUBECONFIG=by-name {dead} no_proxy='a, 127.1,' usher check --live pod.json")).exits(0);
    both_reach(plane, &format!("KUBECONFIG=by-name https_proxy=ada:secret@127.0.0.1:{http} NO_PROXY=a,"));

    for (scheme, password, port) in [("http", "secret", http), ("socks5", "s%40cret", socks)] {
        let url = |password: &str| format!("{scheme}://ada:{password}@127.0.0.1:{port}");
        both_reach(plane, &format!("KUBECONFIG=by-name HTTPS_PROXY={}", url(password)));
        write_kubeconfig(plane, "proxied", json!({"cluster": {"proxy-url": url(password)}}));
        both_reach(plane, &format!("KUBECONFIG=proxied {dead}"));
        // NO_PROXY has no say over a proxy-url.
        write_kubeconfig(plane, "proxied", json!({"cluster": {"proxy-url": url("wrong-password")}}));
        neither_reaches(plane, "KUBECONFIG=proxied NO_PROXY='*'", &format!("through the proxy 127.0.0.1:{port}"));
    }
}

pub(super) fn what_cannot_be_used_is_named(plane: &ControlPlane) {
    let identity = |key: &str| json!({"user": {"client-certificate": "tls.crt", "client-key": key}});
    for (changes, why) in [
        (json!({"user": {"token": "wrong-password"}}), "does not accept the user's credentials"),
        (identity("client.key"), "does not belong to the client-certificate"),
        (identity("gone.key"), "gone.key"),
        (json!({"cluster": {"certificate-authority": "tls.key"}}), "certificate-authority cannot be used"),
        (json!({"cluster": {"proxy-url": "ftp://ada:wrong-password@127.0.0.1"}}), "use http, https or socks5"),
        (json!({"user": {"token": null, "auth-provider": {"name": "azure"}}}), "kubelogin"),
    ] {
        write_kubeconfig(plane, "broken", changes);
        neither_reaches(plane, "KUBECONFIG=broken", why);
    }
    plane.sh("usher check --live --context other pod.json").exits(2).says("has no context \"other\"");
}
