//! A connection that gives up on slow peers, and still lets the API server keep it idle.

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::time::{Instant, Sleep, sleep};

/// For the handshake, for the first request, and for each later one from its first byte.
pub(crate) const REQUEST_TIMEOUT: Duration = Duration::from_secs(10);

/// Longer than the API server's 90 s, so that it is never usher that closes under a new request.
const IDLE_TIMEOUT: Duration = Duration::from_secs(120);

pub(crate) struct TimeoutStream<S> {
    stream: S,
    deadline: Instant,
    is_idle: bool,
    /// Never later than the deadline. It is moved only when it fires, which keeps timers off the hot path.
    timer: Pin<Box<Sleep>>,
}

impl<S> TimeoutStream<S> {
    pub(crate) fn new(stream: S) -> Self {
        Self {
            stream,
            deadline: Instant::now() + REQUEST_TIMEOUT,
            is_idle: false,
            timer: Box::pin(sleep(REQUEST_TIMEOUT)),
        }
    }

    fn enforce_deadline<T>(&mut self, context: &mut Context<'_>, poll: Poll<io::Result<T>>) -> Poll<io::Result<T>> {
        while poll.is_pending() && self.timer.as_mut().poll(context).is_ready() {
            let now = Instant::now();
            if now >= self.deadline {
                return Poll::Ready(Err(io::ErrorKind::TimedOut.into()));
            }
            self.timer.as_mut().reset(self.deadline.min(now + REQUEST_TIMEOUT));
        }
        poll
    }

    fn after_write(&mut self, context: &mut Context<'_>, poll: Poll<io::Result<usize>>) -> Poll<io::Result<usize>> {
        if poll.is_ready() {
            self.deadline = Instant::now() + IDLE_TIMEOUT;
            self.is_idle = true;
        }
        self.enforce_deadline(context, poll)
    }
}

impl<S: AsyncRead + Unpin> AsyncRead for TimeoutStream<S> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let poll = Pin::new(&mut self.stream).poll_read(context, buffer);
        if poll.is_ready() && self.is_idle {
            self.is_idle = false;
            self.deadline = Instant::now() + REQUEST_TIMEOUT;
        }
        self.enforce_deadline(context, poll)
    }
}

impl<S: AsyncWrite + Unpin> AsyncWrite for TimeoutStream<S> {
    fn poll_write(mut self: Pin<&mut Self>, context: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        let poll = Pin::new(&mut self.stream).poll_write(context, bytes);
        self.after_write(context, poll)
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        let poll = Pin::new(&mut self.stream).poll_flush(context);
        self.enforce_deadline(context, poll)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        let poll = Pin::new(&mut self.stream).poll_shutdown(context);
        self.enforce_deadline(context, poll)
    }
}
