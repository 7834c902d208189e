//! The JSON scanner as Wasm, with SIMD and without. Native tests never reach the SIMD code.

use std::sync::OnceLock;

use wasmparser::{Operator, Parser, Payload};
use wasmtime_provider::wasmtime::{Engine, Instance, Memory, Module, Store, TypedFunc};

use crate::support::cli::{run, tool};
use crate::support::recorded::repository;

/// The scanner takes sixteen bytes at a time.
const BLOCK: usize = 16;

#[derive(Clone, Copy, Debug)]
struct Wanted {
    marks: [u8; 2],
    below: u8,
}

const SPECIAL: Wanted = Wanted { marks: *b"\"\\", below: b' ' };

/// What the core looks for: in a string, in a pointer's token, and in an env value.
const SEARCHES: [Wanted; 3] = [SPECIAL, Wanted { marks: *b"~/", below: 0 }, Wanted { marks: *b"$$", below: 0 }];

impl Wanted {
    fn first_in(self, bytes: &[u8], from: usize) -> u32 {
        let is_wanted = |&at: &usize| self.marks.contains(&bytes[at]) || bytes[at] < self.below;
        (from..bytes.len()).find(is_wanted).unwrap_or(bytes.len()) as u32
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Build {
    Simd,
    Plain,
}

impl Build {
    fn compile(self) -> Module {
        let folder = tempfile::tempdir().unwrap();
        let output = folder.path().join("scanner.wasm");
        let mut rustc = tool("rustc");
        rustc.args(["--edition=2024", "--crate-type=cdylib", "--target=wasm32-unknown-unknown", "-Dwarnings"]);
        // Left to itself, LLVM could turn the plain loops into SIMD too.
        rustc.args(["-O", "-Cstrip=symbols", "-Cno-vectorize-loops", "-Cno-vectorize-slp"]);
        rustc.arg(match self {
            Self::Simd => "-Ctarget-feature=+simd128",
            Self::Plain => "-Ctarget-feature=-simd128",
        });
        run(rustc.arg(repository().join("tests/harness/scanner/guest.rs")).arg("-o").arg(&output), "").exits(0);
        let wasm = std::fs::read(output).unwrap();
        assert_eq!(uses_simd(&wasm), self == Self::Simd, "the {self:?} build has the wrong scanner");
        Module::new(&Engine::default(), wasm).unwrap()
    }
}

fn uses_simd(wasm: &[u8]) -> bool {
    Parser::new(0).parse_all(wasm).any(|payload| {
        let Payload::CodeSectionEntry(body) = payload.unwrap() else { return false };
        body.get_operators_reader().unwrap().into_iter().any(|operator| matches!(operator, Ok(Operator::I8x16Bitmask)))
    })
}

struct Scanner {
    build: Build,
    store: Store<()>,
    memory: Memory,
    /// The start of a page that the module does not use.
    page: usize,
    find: TypedFunc<(u32, u32, u32, u32, u32, u32), u32>,
    next_special: TypedFunc<(u32, u32, u32), u32>,
    has_any: TypedFunc<(u32, u32, u32, u32, u32), u32>,
    delimiters: TypedFunc<u32, u64>,
    positions_of: TypedFunc<(u32, u32), u32>,
}

impl Scanner {
    fn both() -> [Self; 2] {
        static MODULES: OnceLock<[(Build, Module); 2]> = OnceLock::new();
        let modules = MODULES.get_or_init(|| [Build::Plain, Build::Simd].map(|build| (build, build.compile())));
        modules.each_ref().map(|(build, module)| Self::new(*build, module))
    }

    fn new(build: Build, module: &Module) -> Self {
        let mut store = Store::new(module.engine(), ());
        let instance = Instance::new(&mut store, module, &[]).unwrap();
        let memory = instance.get_memory(&mut store, "memory").unwrap();
        let page = memory.data_size(&store);
        memory.grow(&mut store, 1).unwrap();
        Self {
            build,
            memory,
            page,
            find: instance.get_typed_func(&mut store, "find").unwrap(),
            next_special: instance.get_typed_func(&mut store, "next_special").unwrap(),
            has_any: instance.get_typed_func(&mut store, "has_any").unwrap(),
            delimiters: instance.get_typed_func(&mut store, "delimiters").unwrap(),
            positions_of: instance.get_typed_func(&mut store, "positions_of").unwrap(),
            store,
        }
    }

    fn write(&mut self, bytes: &[u8], alignment: usize) -> u32 {
        let start = self.page + alignment;
        self.memory.write(&mut self.store, start, bytes).unwrap();
        start as u32
    }

    /// Holds each function that takes bytes of this length to a search byte by byte.
    fn check(&mut self, bytes: &[u8], alignment: usize, from: usize, wanted: Wanted) {
        let build = self.build;
        let case = || format!("{build:?}, {wanted:?} from {from} of \"{}\" at +{alignment}", bytes.escape_ascii());
        let (start, length) = (self.write(bytes, alignment), bytes.len() as u32);
        let [first, second] = wanted.marks;

        let arguments = (start, length, from as u32, first.into(), second.into(), wanted.below.into());
        let found = self.find.call(&mut self.store, arguments).unwrap();
        assert_eq!(found, wanted.first_in(bytes, from), "find: {}", case());

        let found = self.next_special.call(&mut self.store, (start, length, from as u32)).unwrap();
        assert_eq!(found, SPECIAL.first_in(bytes, from), "next_special: {}", case());

        let found =
            self.has_any.call(&mut self.store, (start, length, first.into(), second.into(), wanted.below.into()));
        assert_eq!(found.unwrap() == 1, wanted.first_in(bytes, 0) < length, "has_any: {}", case());

        if bytes.len() == 4 * BLOCK {
            let found = self.delimiters.call(&mut self.store, start).unwrap();
            let is_delimiter = |&at: &usize| matches!(bytes[at], 0..=b'"' | b'\\' | 0x80..);
            let expected: u64 = (0..bytes.len()).filter(is_delimiter).map(|at| 1 << at).sum();
            assert_eq!(found, expected, "delimiters: {}", case());
        }
        if bytes.len() == BLOCK {
            let found = self.positions_of.call(&mut self.store, (start, first.into())).unwrap();
            let expected: u32 = (0..BLOCK).filter(|&at| bytes[at] == first).map(|at| 1 << at).sum();
            assert_eq!(found, expected, "positions_of: {}", case());
        }
    }
}

/// Plain text with one other byte, or with none where `at` is the length.
fn text_with(byte: u8, at: usize, length: usize) -> Vec<u8> {
    (0..length).map(|index| if index == at { byte } else { b'a' }).collect()
}

#[test]
fn a_mark_is_found_at_each_place_of_each_length_from_each_start() {
    for mut scanner in Scanner::both() {
        for length in 0..=3 * BLOCK + 1 {
            for at in 0..=length {
                let bytes = text_with(b'"', at, length);
                (0..=length).for_each(|from| scanner.check(&bytes, 0, from, SPECIAL));
                (1..BLOCK).for_each(|alignment| scanner.check(&bytes, alignment, 0, SPECIAL));
            }
        }
    }
}

#[test]
fn each_byte_is_told_from_the_marks_in_each_lane() {
    for mut scanner in Scanner::both() {
        for wanted in SEARCHES {
            // Overlapping words alone, one block, and four.
            for length in [3, 7, BLOCK - 3, BLOCK, 4 * BLOCK] {
                for at in 0..length {
                    (0..=u8::MAX).for_each(|byte| scanner.check(&text_with(byte, at, length), 0, 0, wanted));
                }
            }
        }
    }
}

#[test]
fn the_first_of_several_marks_is_found_in_random_bytes() {
    for mut scanner in Scanner::both() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..10_000 {
            let any = Wanted { marks: [random.u8(..), random.u8(..)], below: random.u8(..) };
            let wanted = *random.choice(&[SPECIAL, any]).unwrap();
            let any = random.usize(..12 * BLOCK);
            let length = *random.choice(&[BLOCK, 4 * BLOCK, any]).unwrap();
            let rarity = random.usize(2..100);
            let byte = |_| match random.usize(..rarity) {
                0 => wanted.marks[random.usize(..2)],
                1 => random.u8(..),
                _ => random.u8(wanted.below..),
            };
            let bytes: Vec<_> = (0..length).map(byte).collect();
            scanner.check(&bytes, random.usize(..BLOCK), random.usize(..=length), wanted);
        }
    }
}
