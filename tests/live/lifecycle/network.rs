//! Stands in for a Service's address. The API server dials through it as through Konnectivity.

use std::io::{self, BufRead, BufReader, Write};
use std::net::{Shutdown, TcpStream};
use std::os::unix::net::{UnixListener, UnixStream};
use std::sync::{Arc, Mutex};

use serde_json::json;

use crate::support::cli::Scratch;

/// The loopback ports of the pods that get new connections, each in its turn.
#[derive(Clone, Default)]
pub(crate) struct Endpoints(Arc<Mutex<Turns>>);

#[derive(Default)]
struct Turns {
    ports: Vec<u16>,
    taken: usize,
}

impl Endpoints {
    pub(super) fn set(&self, ports: Vec<u16>) {
        self.0.lock().unwrap().ports = ports;
    }

    pub(super) fn next(&self) -> Option<u16> {
        let Turns { ports, taken } = &mut *self.0.lock().unwrap();
        *taken += 1;
        ports.get(taken.checked_rem(ports.len())?).copied()
    }

    /// Starts the proxy, and gives the flag that makes an API server use it.
    pub(crate) fn serve(&self, scratch: &Scratch) -> String {
        let socket = scratch.path("service.sock");
        let connection = json!({"proxyProtocol": "HTTPConnect", "transport": {"uds": {"udsName": socket}}});
        let configuration = json!({
            "apiVersion": "apiserver.k8s.io/v1beta1",
            "kind": "EgressSelectorConfiguration",
            "egressSelections": [{"name": "cluster", "connection": connection}],
        });
        scratch.write("egress.json", configuration.to_string());
        let (listener, endpoints) = (UnixListener::bind(socket).unwrap(), self.clone());
        std::thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let port = endpoints.next();
                std::thread::spawn(move || tunnel(client, port));
            }
        });
        format!("--egress-selector-config-file={}", scratch.path("egress.json").display())
    }
}

fn tunnel(mut client: UnixStream, port: Option<u16>) -> io::Result<()> {
    let mut from_client = BufReader::new(client.try_clone()?);
    let head: Vec<_> = (&mut from_client).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    // The API server has looked the Service up, and asks for its address and port.
    let is_service = head.first().is_some_and(|line| line.starts_with("CONNECT 10.96.") && line.contains(":443 "));
    let Some(port) = port.filter(|_| is_service) else {
        return client.write_all(b"HTTP/1.1 503 No Endpoints\r\n\r\n");
    };
    let mut pod = TcpStream::connect(("127.0.0.1", port))?;
    pod.set_nodelay(true)?;
    client.write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;
    let mut to_pod = pod.try_clone()?;
    std::thread::spawn(move || {
        let _ = io::copy(&mut from_client, &mut to_pod);
        to_pod.shutdown(Shutdown::Write)
    });
    let _ = io::copy(&mut pod, &mut client);
    client.shutdown(Shutdown::Both)
}
