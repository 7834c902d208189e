//! Certificates, and a plain HTTP/1.1 client that leaves every byte to the test.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::{ClientConfig, ClientConnection, RootCertStore, StreamOwned};

pub struct Authority(CertifiedIssuer<'static, KeyPair>);

/// A certificate and its key, as PEM.
pub type Pair = [String; 2];

impl Authority {
    pub fn new() -> Self {
        let mut parameters = CertificateParams::default();
        parameters.distinguished_name.push(DnType::CommonName, "test authority");
        parameters.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        Self(CertifiedIssuer::self_signed(parameters, KeyPair::generate().unwrap()).unwrap())
    }

    pub fn pem(&self) -> String {
        self.0.pem()
    }

    pub fn issue(&self) -> Pair {
        self.issue_to("127.0.0.1")
    }

    pub fn issue_to(&self, host: &str) -> Pair {
        let (now, year) = (SystemTime::now(), Duration::from_secs(365 * 86_400));
        self.sign(host, now - year..now + year)
    }

    pub fn issue_for(&self, validity: Range<SystemTime>) -> Pair {
        self.sign("127.0.0.1", validity)
    }

    fn sign(&self, host: &str, validity: Range<SystemTime>) -> Pair {
        let key = KeyPair::generate().unwrap();
        let mut parameters = CertificateParams::new([host.to_owned()]).unwrap();
        (parameters.not_before, parameters.not_after) = (validity.start.into(), validity.end.into());
        [parameters.signed_by(&key, &self.0).unwrap().pem(), key.serialize_pem()]
    }

    pub fn trusted_by(&self, identity: Option<&Pair>) -> Arc<ClientConfig> {
        let mut roots = RootCertStore::empty();
        roots.add(self.0.der().clone()).unwrap();
        #[allow(deprecated, reason = "the provider that the server uses")]
        let builder = ClientConfig::builder_with_provider(rustls::crypto::ring::default_provider().into());
        let builder = builder.with_safe_default_protocol_versions().unwrap().with_root_certificates(roots);
        let mut config = match identity {
            None => builder.with_no_client_auth(),
            Some([certificate, key]) => builder
                .with_client_auth_cert(vec![der(certificate)], PrivateKeyDer::from_pem_slice(key.as_bytes()).unwrap())
                .unwrap(),
        };
        // A resumed session would show the certificate of the first one.
        config.resumption = rustls::client::Resumption::disabled();
        config.into()
    }
}

pub fn der(pem: &str) -> CertificateDer<'static> {
    CertificateDer::from_pem_slice(pem.as_bytes()).unwrap()
}

pub struct Reply {
    pub status: u16,
    pub body: Vec<u8>,
    /// Whether the server ends the connection after it.
    pub closes: bool,
}

pub struct Connection(BufReader<StreamOwned<ClientConnection, TcpStream>>);

impl Connection {
    pub fn open(port: u16, config: Arc<ClientConfig>) -> io::Result<Self> {
        let socket = TcpStream::connect(("127.0.0.1", port))?;
        socket.set_nodelay(true)?;
        socket.set_read_timeout(Some(Duration::from_secs(60)))?;
        let session = ClientConnection::new(config, "127.0.0.1".try_into().unwrap()).unwrap();
        Ok(Self(BufReader::with_capacity(1 << 16, StreamOwned::new(session, socket))))
    }

    pub fn served_certificate(&self) -> CertificateDer<'static> {
        self.0.get_ref().conn.peer_certificates().unwrap()[0].clone()
    }

    pub fn send(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.0.get_mut().write_all(bytes)?;
        self.0.get_mut().flush()
    }

    pub fn request(&mut self, method: &str, path: &str, body: &[u8]) -> io::Result<Reply> {
        self.send(&[head(method, path, body.len()).as_bytes(), body].concat())?;
        self.reply()
    }

    pub fn reply(&mut self) -> io::Result<Reply> {
        let (mut reply, mut line) = (Reply { status: 0, body: Vec::new(), closes: false }, String::new());
        while line != "\r\n" {
            line.clear();
            if self.0.read_line(&mut line)? == 0 {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
            match line.trim_end().split_once(' ') {
                Some(("HTTP/1.1", status)) => reply.status = status[..3].parse().unwrap(),
                Some(("content-length:", length)) => reply.body.resize(length.parse().unwrap(), 0),
                Some(("connection:", "close")) => reply.closes = true,
                _ => {}
            }
        }
        self.0.read_exact(&mut reply.body)?;
        Ok(reply)
    }
}

pub fn head(method: &str, path: &str, length: usize) -> String {
    format!(
        "{method} {path} HTTP/1.1\r\nhost: 127.0.0.1\r\ncontent-type: application/json\r\ncontent-length: {length}\r\n\r\n"
    )
}
