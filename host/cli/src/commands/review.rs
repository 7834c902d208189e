//! `usher review`.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use clap::Args;
use usher_runtime::{Phase, Verdict};

use crate::exit::Exit;
use crate::input::reviews::{Line, MAX_LINE_BYTES, MAX_LINE_VALUES, ReviewLines};
use crate::input::{self, Gitignore, Input, Inputs, Problem, Source, diagnostics};
use crate::session::{Session, SharedFlags};
use crate::terminal::{self, Escaped, Printer};

#[derive(Args)]
pub(crate) struct Arguments {
    /// Files or folders of AdmissionReviews: one per line, concatenated, or YAML
    #[arg(value_name = "FILE", default_value = "-")]
    paths: Vec<PathBuf>,
    /// The answers are always JSON
    #[arg(short, long, value_name = "FORMAT", value_parser = ["json"])]
    output: Option<String>,
}

struct Reviewer<'s> {
    session: &'s Session,
    out: BufWriter<io::StdoutLock<'static>>,
    exit: Exit,
    seen: usize,
}

pub(crate) fn run(arguments: &Arguments, shared: &SharedFlags) -> Result<Exit> {
    let session = Session::open(shared)?;
    let mut reviewer = Reviewer {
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
                reviewer
                    .answer_file(&file)
                    .map_err(|error| Problem::error(Source::at(&file), None, format_args!("{error:#}")))
            });
            answered.or_else(|problem| reviewer.report(&[problem]))?;
        }
    }
    reviewer.flush()?;
    if reviewer.seen == 0 && reviewer.exit == Exit::Done {
        bail!("no AdmissionReview found in {}", input::names_of(&arguments.paths));
    }
    Ok(reviewer.exit)
}

impl Reviewer<'_> {
    /// Answers line by line for as long as the reviews are written so, and can thus serve a pipe.
    fn answer_file(&mut self, file: &Path) -> Result<()> {
        let source = Source::at(file);
        let mut lines = ReviewLines::new(input::open(file).context("cannot read it")?);
        loop {
            if lines.may_block() {
                self.flush()?;
            }
            let result = match lines.next_line()? {
                None => return Ok(()),
                Some(Line::Blank) => continue,
                Some(Line::TooLong) => {
                    Err(anyhow!("the review is longer than the limit of {} MiB", MAX_LINE_BYTES >> 20))
                }
                Some(Line::TooManyValues) => {
                    Err(anyhow!("the review has more than the limit of {MAX_LINE_VALUES} keys and values"))
                }
                Some(Line::Text(review)) => self.session.review(review, Phase::Both).map_err(anyhow::Error::from),
            };
            // The layout is looked at only now, so that a good line is parsed once.
            if result.is_err() {
                self.flush()?;
                if let Some(manifest) = lines.rest_as_documents()? {
                    return self.answer_documents(&Inputs::of(Input::new(source, manifest)));
                }
            }
            self.answer(
                result.map_err(|error| Problem::error(&source, Some(lines.number()), format_args!("{error:#}"))),
            )?;
        }
    }

    fn answer_documents(&mut self, inputs: &Inputs) -> Result<()> {
        self.report(&inputs.problems)?;
        inputs.objects().try_for_each(|review| {
            self.answer(self.session.review(review.json.as_bytes(), Phase::Both).map_err(|error| review.problem(error)))
        })
    }

    fn flush(&mut self) -> Result<()> {
        terminal::unless_pipe_closed(self.out.flush())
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
        diagnostics::print(problems)
    }
}
