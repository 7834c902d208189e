//! `usher review`.

use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use clap::Args;
use usher_manifest::{Manifest, limits};
use usher_runtime::{Phase, Verdict};

use crate::exit::Exit;
use crate::input::{self, Gitignore, Input, Inputs, Problem, Source, diagnostics};
use crate::session::{Session, SharedFlags};
use crate::terminal::{self, Escaped, Printer};

/// A review holds up to two objects.
const MAX_LINE_BYTES: usize = 2 * limits::DOCUMENT_BYTES;

#[derive(Args)]
pub(crate) struct Arguments {
    /// Files or folders of AdmissionReviews: one a line, concatenated, or YAML
    #[arg(value_name = "FILE", default_value = "-")]
    paths: Vec<PathBuf>,
    /// The answers are always JSON
    #[arg(short, long, value_name = "FORMAT", value_parser = ["json"])]
    output: Option<String>,
}

struct Answering<'s> {
    session: &'s Session,
    out: BufWriter<io::StdoutLock<'static>>,
    exit: Exit,
    seen: usize,
}

pub(crate) fn run(arguments: &Arguments, shared: &SharedFlags) -> Result<Exit> {
    let session = Session::open(shared)?;
    let mut answering = Answering {
        session: &session,
        out: BufWriter::with_capacity(1 << 16, io::stdout().lock()),
        exit: Exit::Done,
        seen: 0,
    };
    for path in &arguments.paths {
        let files =
            if path.is_dir() { input::files_under(path, Gitignore::Honour).collect() } else { vec![Ok(path.clone())] };
        for file in files {
            let answered = file.and_then(|file| {
                let name = Source::at(&file);
                let stream = input::open(&file).context("cannot read it");
                stream
                    .and_then(|stream| answering.stream(&name, stream))
                    .map_err(|error| Problem::error(name, None, format_args!("{error:#}")))
            });
            answered.or_else(|problem| answering.report(&[problem]))?;
        }
    }
    terminal::unless_pipe_closed(answering.out.flush())?;
    if answering.seen == 0 && answering.exit == Exit::Done {
        bail!("no AdmissionReview found in {}", input::names_of(&arguments.paths));
    }
    Ok(answering.exit)
}

fn is_json(line: &[u8]) -> bool {
    serde_json::from_slice::<serde::de::IgnoredAny>(line).is_ok()
}

/// Reads a line, or as much of it as a review can be long. False at the end of the stream.
fn read_line(reader: &mut impl BufRead, line: &mut Vec<u8>) -> io::Result<bool> {
    line.clear();
    Ok(reader.take(MAX_LINE_BYTES as u64).read_until(b'\n', line)? > 0)
}

impl Answering<'_> {
    /// Answers line by line for as long as each line is a whole review, so that it can serve a pipe.
    fn stream(&mut self, name: &Source, stream: impl Read) -> Result<()> {
        let (mut reader, mut line) = (BufReader::with_capacity(1 << 16, stream), Vec::new());
        let seen_before = self.seen;
        for number in 1.. {
            if reader.buffer().is_empty() {
                terminal::unless_pipe_closed(self.out.flush())?;
            }
            if !read_line(&mut reader, &mut line)? {
                break;
            }
            match self.judge_line(name, number, &line) {
                Some(Err(_)) if !is_json(&line) => {
                    let is_by_line = line.len() == MAX_LINE_BYTES && self.seen > seen_before;
                    // Blank lines stand in for those that are answered, to keep the numbers.
                    line.splice(..0, std::iter::repeat_n(b'\n', number - 1));
                    return if is_by_line {
                        self.lines(name, line.chain(reader))
                    } else {
                        self.rest(name, line, reader)
                    };
                }
                judged => judged.map_or(Ok(()), |result| self.answer(result))?,
            }
        }
        Ok(())
    }

    /// None for a blank line.
    fn judge_line(&self, name: &Source, number: usize, line: &[u8]) -> Option<Result<Verdict, Problem>> {
        let problem = |error| Problem::error(name, Some(number), format_args!("{:#}", anyhow::Error::from(error)));
        (!line.trim_ascii().is_empty()).then(|| self.session.review(line, Phase::Both).map_err(problem))
    }

    /// What follows a line that is not JSON: documents of several lines, or else more lines after a broken one.
    fn rest(&mut self, name: &Source, mut head: Vec<u8>, mut tail: impl BufRead) -> Result<()> {
        tail.by_ref().take(MAX_LINE_BYTES as u64).read_to_end(&mut head)?;
        let has_reviews_on_lines =
            head.split(|&byte| byte == b'\n').any(|line| line.starts_with(b"{") && is_json(line))
                && Inputs::of(Input::new(name.clone(), Manifest::read_from(&*head)?)).has_errors();
        let stream = head.chain(tail);
        if has_reviews_on_lines {
            return self.lines(name, stream);
        }
        let inputs = Inputs::of(Input::new(name.clone(), Manifest::read_from(stream)?));
        self.report(&inputs.problems)?;
        inputs.objects().try_for_each(|review| {
            self.answer(self.session.review(review.json.as_bytes(), Phase::Both).map_err(|error| review.problem(error)))
        })
    }

    fn lines(&mut self, name: &Source, mut reader: impl BufRead) -> Result<()> {
        let (mut line, mut number) = (Vec::new(), 0);
        while read_line(&mut reader, &mut line)? {
            number += 1;
            if line.len() == MAX_LINE_BYTES && !line.ends_with(b"\n") {
                let message = format!("the review is longer than the limit of {} MiB", MAX_LINE_BYTES >> 20);
                self.answer(Err(Problem::error(name, Some(number), message)))?;
                reader.skip_until(b'\n')?;
                continue;
            }
            self.judge_line(name, number, &line).map_or(Ok(()), |result| self.answer(result))?;
        }
        Ok(())
    }

    fn answer(&mut self, result: Result<Verdict, Problem>) -> Result<()> {
        self.seen += 1;
        let verdict = match result {
            Ok(verdict) => verdict,
            Err(problem) => return self.report(&[problem]),
        };
        self.exit = self.exit.max(Exit::refused_if(!verdict.allowed));
        let mut printer = Printer::stderr();
        verdict.notes.iter().for_each(|note| printer.line(Escaped(format_args!("note: {}: {note}", verdict.uid))));
        printer.finish()?;
        terminal::unless_pipe_closed(
            self.out.write_all(&usher_webhook::admission_review(&verdict)).and_then(|()| self.out.write_all(b"\n")),
        )
    }

    fn report(&mut self, problems: &[Problem]) -> Result<()> {
        self.exit = problems.iter().map(Problem::exit).fold(self.exit, Exit::max);
        let mut printer = Printer::stderr();
        diagnostics::problems(&mut printer, problems);
        printer.finish()
    }
}
