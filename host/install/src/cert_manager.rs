//! The objects that have cert-manager issue the serving certificate.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use serde::Serialize;

use crate::Trust;
use crate::certificate::{CA_NAME, TLS_SECRET, dns_name};
use crate::metadata::{NAME, namespaced};

const ROOT_ISSUER: &str = "usher-root";

/// Ten years, so that renewing the serving certificate does not change what the API server trusts.
const CA_DURATION: &str = "87600h";

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Object {
    api_version: &'static str,
    metadata: ObjectMeta,
    #[serde(flatten)]
    spec: Spec,
}

#[derive(Serialize)]
#[serde(tag = "kind", content = "spec")]
enum Spec {
    Issuer(IssuerSpec),
    Certificate(CertificateSpec),
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
enum IssuerSpec {
    SelfSigned {},
    Ca { secret_name: &'static str },
}

#[derive(Serialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
enum CertificateSpec {
    Authority {
        #[serde(rename = "isCA")]
        is_ca: bool,
        common_name: &'static str,
        duration: &'static str,
        secret_name: &'static str,
        issuer_ref: IssuerRef,
    },
    Serving {
        dns_names: Vec<String>,
        secret_name: &'static str,
        issuer_ref: IssuerRef,
    },
}

#[derive(Serialize)]
struct IssuerRef {
    name: &'static str,
}

/// A self-signed authority, and the serving certificate that it signs.
pub(crate) fn objects(namespace: &str) -> [Object; 4] {
    let object = |name, spec| Object { api_version: "cert-manager.io/v1", metadata: namespaced(namespace, name), spec };
    let authority = CertificateSpec::Authority {
        is_ca: true,
        common_name: CA_NAME,
        duration: CA_DURATION,
        secret_name: CA_NAME,
        issuer_ref: IssuerRef { name: ROOT_ISSUER },
    };
    let serving = CertificateSpec::Serving {
        dns_names: vec![dns_name(namespace)],
        secret_name: TLS_SECRET,
        issuer_ref: IssuerRef { name: NAME },
    };
    [
        object(ROOT_ISSUER, Spec::Issuer(IssuerSpec::SelfSigned {})),
        object(CA_NAME, Spec::Certificate(authority)),
        object(NAME, Spec::Issuer(IssuerSpec::Ca { secret_name: CA_NAME })),
        object(NAME, Spec::Certificate(serving)),
    ]
}

pub(crate) fn trust(namespace: &str) -> Trust {
    Trust::CertManager { certificate: format!("{namespace}/{NAME}") }
}
