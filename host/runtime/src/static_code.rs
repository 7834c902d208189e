//! Precompiled code that is part of the running binary.

/// Bytes on pages of their own, for [`Component::from_static`](crate::Component::from_static):
/// `static CODE: &PageAligned<[u8]> = &PageAligned(*include_bytes!("usher.cwasm"));`
// Outside x86, Linux has pages of up to 64 KiB.
#[cfg_attr(target_arch = "x86_64", repr(C, align(4096)))]
#[cfg_attr(not(target_arch = "x86_64"), repr(C, align(65536)))]
pub struct PageAligned<Bytes: ?Sized>(pub Bytes);

/// Makes read-only pages executable where they are.
#[cfg(target_os = "linux")]
pub(crate) struct InPlace;

#[cfg(target_os = "linux")]
impl wasmtime::CustomCodeMemory for InPlace {
    /// wasmtime would panic over a wrong alignment, where `mprotect` gives an error.
    fn required_alignment(&self) -> usize {
        1
    }

    #[allow(unsafe_code)]
    fn publish_executable(&self, start: *const u8, length: usize) -> wasmtime::Result<()> {
        // SAFETY: the pages are inside a `PageAligned` that nobody writes to, and they stay readable.
        match unsafe { libc::mprotect(start.cast_mut().cast(), length, libc::PROT_READ | libc::PROT_EXEC) } {
            0 => Ok(()),
            _ => Err(std::io::Error::last_os_error().into()),
        }
    }

    /// Another component may still run from the same pages.
    fn unpublish_executable(&self, _start: *const u8, _length: usize) -> wasmtime::Result<()> {
        Ok(())
    }
}
