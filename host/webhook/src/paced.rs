//! A connection that gives up on slow peers, and still lets the API server keep it idle.

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::time::{Instant, Sleep, sleep};

/// For the handshake, for the first request, and for each later one from its first byte.
pub(crate) const REQUEST_TIME: Duration = Duration::from_secs(10);

/// Longer than the API server's 90 s, so that it is never usher that closes under a new request.
const IDLE_TIME: Duration = Duration::from_secs(120);

pub(crate) struct Paced<S> {
    stream: S,
    deadline: Instant,
    is_idle: bool,
    /// Never later than the deadline. It is moved only when it fires, which keeps timers off the hot path.
    alarm: Pin<Box<Sleep>>,
}

impl<S> Paced<S> {
    pub(crate) fn new(stream: S) -> Self {
        Self { stream, deadline: Instant::now() + REQUEST_TIME, is_idle: false, alarm: Box::pin(sleep(REQUEST_TIME)) }
    }

    fn unless_late<T>(&mut self, context: &mut Context<'_>, poll: Poll<io::Result<T>>) -> Poll<io::Result<T>> {
        while poll.is_pending() && self.alarm.as_mut().poll(context).is_ready() {
            let now = Instant::now();
            if now >= self.deadline {
                return Poll::Ready(Err(io::ErrorKind::TimedOut.into()));
            }
            self.alarm.as_mut().reset(self.deadline.min(now + REQUEST_TIME));
        }
        poll
    }

    fn after_write(&mut self, context: &mut Context<'_>, poll: Poll<io::Result<usize>>) -> Poll<io::Result<usize>> {
        if poll.is_ready() {
            (self.deadline, self.is_idle) = (Instant::now() + IDLE_TIME, true);
        }
        self.unless_late(context, poll)
    }
}

impl<S: AsyncRead + Unpin> AsyncRead for Paced<S> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let poll = Pin::new(&mut self.stream).poll_read(context, buffer);
        if poll.is_ready() && std::mem::take(&mut self.is_idle) {
            self.deadline = Instant::now() + REQUEST_TIME;
        }
        self.unless_late(context, poll)
    }
}

impl<S: AsyncWrite + Unpin> AsyncWrite for Paced<S> {
    fn poll_write(mut self: Pin<&mut Self>, context: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        let poll = Pin::new(&mut self.stream).poll_write(context, bytes);
        self.after_write(context, poll)
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        let poll = Pin::new(&mut self.stream).poll_flush(context);
        self.unless_late(context, poll)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        let poll = Pin::new(&mut self.stream).poll_shutdown(context);
        self.unless_late(context, poll)
    }
}
