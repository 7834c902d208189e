//! Reads request bodies, within limits on time and memory.

use std::error::Error;
use std::io;

use http_body_util::BodyExt;
use hyper::body::{Body, Incoming};
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::timeout;

use crate::rejection::Rejection;
use crate::timeout_stream::REQUEST_TIMEOUT;

/// The API server takes 3 MiB for an object. A review holds two, and JSON can double protobuf.
pub(crate) const MAX_BODY_BYTES: usize = 16 << 20;

/// For all bodies being held at once.
const MAX_TOTAL_BYTES: usize = 8 * MAX_BODY_BYTES;

/// A peer's word on the length reserves no more than this.
const MAX_RESERVED_BYTES: usize = 64 << 10;

pub(crate) struct BodyReader {
    free_bytes: Semaphore,
}

/// A whole body, which counts against the total until it is dropped.
pub(crate) struct BufferedBody<'r> {
    pub(crate) bytes: Vec<u8>,
    permit: SemaphorePermit<'r>,
}

impl BodyReader {
    pub(crate) fn new() -> Self {
        Self { free_bytes: Semaphore::new(MAX_TOTAL_BYTES) }
    }

    pub(crate) async fn read(&self, body: Incoming) -> Result<BufferedBody<'_>, Rejection> {
        timeout(REQUEST_TIMEOUT, self.read_frames(body)).await.map_err(|_| Rejection::TimedOut)?
    }

    async fn read_frames(&self, mut body: Incoming) -> Result<BufferedBody<'_>, Rejection> {
        let announced = body.size_hint().lower();
        if announced > MAX_BODY_BYTES as u64 {
            return Err(Rejection::TooLarge);
        }
        let bytes = Vec::with_capacity((announced as usize).min(MAX_RESERVED_BYTES));
        let mut buffered = BufferedBody { bytes, permit: self.acquire(0)? };
        while let Some(frame) = body.frame().await {
            let frame = frame.map_err(|error| rejection_for(&error))?;
            let Some(data) = frame.data_ref() else { continue };
            if buffered.bytes.len() + data.len() > MAX_BODY_BYTES {
                return Err(Rejection::TooLarge);
            }
            buffered.permit.merge(self.acquire(data.len() as u32)?);
            buffered.bytes.extend_from_slice(data);
        }
        Ok(buffered)
    }

    fn acquire(&self, bytes: u32) -> Result<SemaphorePermit<'_>, Rejection> {
        self.free_bytes.try_acquire_many(bytes).map_err(|_| Rejection::Overloaded)
    }
}

/// The connection's own deadline counts from the request's first byte, so it usually comes first.
fn rejection_for(error: &hyper::Error) -> Rejection {
    match error.source().and_then(|cause| cause.downcast_ref::<io::Error>()).map(io::Error::kind) {
        Some(io::ErrorKind::TimedOut) => Rejection::TimedOut,
        _ => Rejection::BrokenBody,
    }
}
