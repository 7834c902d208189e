//! A real OCI registry (CNCF Distribution) on loopback, over plain HTTP.

use std::net::TcpStream;

use serde_json::json;

use super::cli::{Scratch, tool};
use super::webhook::{Process, eventually, free_port};

pub struct Registry {
    /// As `127.0.0.1:PORT`. `crane` takes that as it is, and `oras` with `--plain-http`.
    pub address: String,
    _process: Process,
    _storage: Scratch,
}

impl Registry {
    pub fn start() -> Self {
        let (storage, address) = (Scratch::new(), format!("127.0.0.1:{}", free_port()));
        let config = json!({
            "version": "0.1",
            "storage": {"filesystem": {"rootdirectory": storage.path("blobs")}},
            "http": {"addr": address},
        });
        storage.write("config.yml", config.to_string());
        let mut process = Process::start(tool("docker-registry").args(["serve", "config.yml"]), &storage, "log");
        eventually("the registry listens", || {
            assert!(process.0.try_wait().unwrap().is_none(), "{}", storage.read("log"));
            TcpStream::connect(&address).ok()
        });
        Self { address, _process: process, _storage: storage }
    }
}
