//! Runs the built `usher`, and the real tools that it is tested with.

use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;

use serde_json::{Value, json};
use tempfile::TempDir;
use usher_runtime::{Component, Limits, Origin, Runtime};

use super::recorded::{bytes, repository};

pub const USHER: &str = env!("CARGO_BIN_EXE_usher");
pub const COMPONENT: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/usher.wasm"));
pub const KUBEWARDEN_MODULE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/usher.kubewarden.wasm"));

pub fn component() -> Component {
    static COMPILED: OnceLock<Component> = OnceLock::new();
    COMPILED.get_or_init(|| Component::compile(COMPONENT).unwrap()).clone()
}

pub fn runtime(bundle: &[Value], cluster: &[Value]) -> Runtime {
    let runtime = Runtime::new(component(), Limits { memory: 2 << 30, time: std::time::Duration::from_secs(60) });
    for (origin, objects) in [(Origin::Bundle, bundle), (Origin::Cluster, cluster)] {
        let reports = runtime.load(origin, "default", bytes(objects)).unwrap();
        assert!(!reports.iter().any(|report| report.refused()), "{reports:?}");
    }
    runtime
}

/// The built binary's folder, then what `.ci/setup` installs, then the caller's own.
///
/// USHER_KUBERNETES names another version of the control plane.
pub fn search_path() -> OsString {
    let tools = repository().join("target/tools");
    let server = std::env::var("USHER_KUBERNETES").map_or("kubernetes".into(), |version| {
        let folder = format!("kubernetes-{version}");
        assert!(tools.join(&folder).is_dir(), "run USHER_KUBERNETES={version} .ci/setup --tests");
        folder
    });
    let own = [
        Path::new(USHER).parent().unwrap().into(),
        tools.join(server).join("bin"),
        tools.join("bin"),
        tools.join("kubernetes/bin"),
        tools.join("oci/bin"),
        tools.join("bubblewrap/bin"),
        tools.join("debian/usr/bin"),
        tools.join("python/bin"),
    ];
    std::env::join_paths(own.into_iter().chain(std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default())))
        .unwrap()
}

/// A missing tool fails the test, with the way to get it.
pub fn tool(name: &str) -> Command {
    let program =
        std::env::split_paths(&search_path()).map(|folder| folder.join(name)).find(|program| program.is_file());
    let mut command = Command::new(program.unwrap_or_else(|| panic!("this test needs {name}: run .ci/setup --tests")));
    command.env("PATH", search_path()).env_remove("KUBECONFIG");
    command
}

#[derive(Debug)]
pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

pub fn run(command: &mut Command, stdin: impl AsRef<[u8]>) -> Run {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let (mut pipe, stdin) = (child.stdin.take().unwrap(), stdin.as_ref().to_vec());
    // A program may end without reading it all.
    std::thread::spawn(move || pipe.write_all(&stdin));
    let output = child.wait_with_output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    Run { status: output.status.code().unwrap_or_else(|| panic!("{command:?} was killed: {stderr}")), stdout, stderr }
}

impl Run {
    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, status, "\n{}\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(
            self.stdout.contains(text) || self.stderr.contains(text),
            "{text:?} is not in\n{}\n{}",
            self.stdout,
            self.stderr
        );
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }
}

/// A folder to work in, which goes with the test.
pub struct Scratch(TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::Builder::new().prefix("usher-").tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
        self
    }

    pub fn write_list(&self, name: &str, objects: &[Value]) -> &Self {
        self.write(name, as_list(objects))
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// Runs a command line through the shell, with `usher` and the tools on its PATH.
    pub fn sh(&self, script: &str) -> Run {
        self.sh_with(script, "")
    }

    pub fn sh_with(&self, script: &str, stdin: impl AsRef<[u8]>) -> Run {
        let done =
            run(tool("bash").args(["-c", script]).env("REPOSITORY", repository()).current_dir(self.0.path()), stdin);
        assert_ne!(done.status, 127, "this test needs a tool that .ci/setup --tests installs: {}", done.stderr);
        done
    }
}

pub fn as_list(objects: &[Value]) -> String {
    json!({"apiVersion": "v1", "kind": "List", "items": objects}).to_string()
}

pub fn objects_in(text: impl Into<Vec<u8>>) -> Vec<Value> {
    let manifest = usher_manifest::Manifest::read(text.into());
    assert!(manifest.diagnostics().is_empty(), "{:?}", manifest.diagnostics());
    manifest.objects().iter().map(|object| serde_json::from_str(&object.json).unwrap()).collect()
}
