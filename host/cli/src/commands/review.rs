//! `usher review`.

use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use clap::Args;
use usher_runtime::{Phase, Verdict};

use crate::args::Shared;
use crate::input::{self, Inputs, Problem};
use crate::output::text::{Inert, Printer};
use crate::session::Session;
use crate::{Exit, output};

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

pub(crate) fn run(arguments: &Arguments, shared: &Shared) -> Result<Exit> {
    let session = Session::open(shared)?;
    let mut answering = Answering {
        session: &session,
        out: BufWriter::with_capacity(1 << 16, io::stdout().lock()),
        exit: Exit::Done,
        seen: 0,
    };
    for path in &arguments.paths {
        let files = if path.is_dir() { input::files_under(path, true).collect() } else { vec![Ok(path.clone())] };
        for file in files {
            let answered = file.and_then(|file| {
                let name = input::name_of(&file);
                let stream = input::open(&file).context("cannot read it");
                stream
                    .and_then(|stream| answering.stream(&name, stream))
                    .map_err(|error| Problem::error(name, None, format_args!("{error:#}")))
            });
            answered.or_else(|problem| answering.complain(&[problem]))?;
        }
    }
    output::unless_pipe_closed(answering.out.flush())?;
    if answering.seen == 0 && answering.exit == Exit::Done {
        bail!("no AdmissionReview found in {}", output::paths(&arguments.paths));
    }
    Ok(answering.exit)
}

fn is_json(line: &[u8]) -> bool {
    serde_json::from_slice::<serde::de::IgnoredAny>(line).is_ok()
}

impl Answering<'_> {
    /// Answers line by line for as long as each line is a whole review, so that it can serve a pipe.
    fn stream(&mut self, name: &str, stream: impl Read) -> Result<()> {
        let (mut reader, mut line) = (BufReader::with_capacity(1 << 16, stream), Vec::new());
        for number in 1.. {
            if reader.buffer().is_empty() {
                output::unless_pipe_closed(self.out.flush())?;
            }
            line.clear();
            if reader.read_until(b'\n', &mut line)? == 0 {
                break;
            }
            match self.judge_line(name, number, &line) {
                Some(Err(_)) if !is_json(&line) => {
                    let mut rest = [vec![b'\n'; number - 1], line].concat();
                    reader.read_to_end(&mut rest)?;
                    return self.rest(name, &rest);
                }
                judged => judged.map_or(Ok(()), |result| self.answer(result))?,
            }
        }
        Ok(())
    }

    /// None for a blank line.
    fn judge_line(&self, name: &str, number: usize, line: &[u8]) -> Option<Result<Verdict, Problem>> {
        let problem = |error| Problem::error(name, Some(number), format_args!("{:#}", anyhow::Error::from(error)));
        (!line.trim_ascii().is_empty()).then(|| self.session.review(line, Phase::Both).map_err(problem))
    }

    /// What follows a line that is not JSON: documents of several lines, or else more lines after a broken one.
    fn rest(&mut self, name: &str, bytes: &[u8]) -> Result<()> {
        let (inputs, lines) = (Inputs::of_bytes(name, bytes.into()), || bytes.split(|&byte| byte == b'\n'));
        if inputs.has_errors() && lines().any(|line| line.starts_with(b"{") && is_json(line)) {
            return lines().zip(1..).try_for_each(|(line, number)| {
                self.judge_line(name, number, line).map_or(Ok(()), |result| self.answer(result))
            });
        }
        self.complain(&inputs.problems)?;
        inputs.objects().try_for_each(|review| {
            self.answer(self.session.review(review.json.as_bytes(), Phase::Both).map_err(|error| review.problem(error)))
        })
    }

    fn answer(&mut self, result: Result<Verdict, Problem>) -> Result<()> {
        self.seen += 1;
        let verdict = match result {
            Ok(verdict) => verdict,
            Err(problem) => return self.complain(&[problem]),
        };
        self.exit = self.exit.max(Exit::unless(!verdict.allowed));
        let mut printer = Printer::stderr();
        verdict.notes.iter().for_each(|note| printer.line(Inert(format_args!("note: {}: {note}", verdict.uid))));
        printer.finish()?;
        output::unless_pipe_closed(
            self.out.write_all(&usher_webhook::admission_review(&verdict)).and_then(|()| self.out.write_all(b"\n")),
        )
    }

    fn complain(&mut self, problems: &[Problem]) -> Result<()> {
        self.exit = problems.iter().map(Problem::exit).fold(self.exit, Exit::max);
        let mut printer = Printer::stderr();
        printer.problems(problems);
        printer.finish()
    }
}
