//! Restart memory: memory that outlives the postmaster, is lost when the machine reboots, and is in
//! no backup.
//!
//! It is a POSIX shared-memory object, named for the data directory. So a server that restarts
//! finds it, and no copy of that server's files does. Whatever is in it may be lost,
//! and then starts as zeros. That is safe only if it is lost whole: a process that cannot map the
//! object removes its name, and goes on with memory of its own.

use std::ffi::CString;
use std::fs::{self, File};
use std::io;
use std::os::fd::{AsRawFd, FromRawFd};
use std::os::unix::fs::MetadataExt;
use std::ptr::null_mut;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicI64, AtomicU64, Ordering::Relaxed};

use snowid_core::bounds::Remembered;
use snowid_core::record::Record;

use super::restart_name;

/// The object's contents. Another release reads them, so a change of meaning needs another `name`.
#[repr(C)]
pub struct RestartMemory {
    /// The lease worker's token and lease. They are cleared if the bound on issued IDs is lost,
    /// which is known only once the horizon file has been read. So ask for ID time, which reads
    /// that file, before you trust them.
    pub lease: [AtomicU64; 64],
    // These are read only after their writers have exited, so `Relaxed` will do.
    /// The exact bound: no ID of this data directory is greater.
    issued: AtomicI64,
    /// The last bound that was given to a sequence.
    last_written: AtomicI64,
    /// The bound and the layout of the last record that was given to the file.
    recorded: AtomicI64,
    scale: AtomicU64,
}

impl RestartMemory {
    /// Raises the exact bound to `id`. This comes before any such ID is returned.
    #[inline]
    pub fn note_issued(&self, id: i64) {
        if self.issued.load(Relaxed) < id {
            self.issued.fetch_max(id, Relaxed);
        }
    }

    /// Notes a bound that a sequence is about to get.
    pub fn note_written(&self, bound: i64) {
        self.last_written.store(bound, Relaxed);
    }

    /// Notes a record that the file is about to get.
    pub fn note_record(&self, record: &Record) {
        self.scale.store(record.scale_id(), Relaxed);
        self.recorded.store(record.bound, Relaxed);
    }

    /// What is remembered of the IDs under `file`. Nothing is if there is no file, because the
    /// server then starts afresh. Nor is anything if the file is of another layout, because it has
    /// then replaced the file that this memory went with.
    pub fn recall(&self, file: Option<&Record>) -> Option<Remembered> {
        (file?.scale_id() == self.scale.load(Relaxed)).then(|| Remembered {
            issued: self.issued.load(Relaxed),
            last_written: self.last_written.load(Relaxed),
            recorded: self.recorded.load(Relaxed),
        })
    }

    /// Forgets the bounds, and with them any lease that IDs were issued under.
    pub fn forget(&self) {
        if self.issued.load(Relaxed) != 0 {
            self.lease.iter().for_each(|word| word.store(0, Relaxed));
        }
        self.scale.store(0, Relaxed);
        [&self.recorded, &self.last_written, &self.issued]
            .iter()
            .for_each(|word| word.store(0, Relaxed));
    }
}

static MEMORY: OnceLock<&RestartMemory> = OnceLock::new();

/// The object, or memory in its place. A postmaster that has called this hands it down.
#[inline]
pub fn restart_memory() -> &'static RestartMemory {
    MEMORY.get_or_init(|| attach(0))
}

/// The object, if this process has mapped it.
pub fn restart_memory_if_mapped() -> Option<&'static RestartMemory> {
    MEMORY.get().copied()
}

/// Makes the object if there is none. Only the process that sets up the server's shared memory
/// may: were the object removed and made again later, the new one would miss some processes.
pub fn create() {
    MEMORY.get_or_init(|| attach(libc::O_CREAT));
}

fn attach(flags: libc::c_int) -> &'static RestartMemory {
    // A server's processes run in the data directory.
    let directory = fs::metadata(".").expect("the data directory is there");
    // SAFETY: the control file has been read by the time that shared memory is set up.
    let name = restart_name::of(&directory, unsafe { pgrx::pg_sys::GetSystemIdentifier() });
    let (is_start, end) = (flags != 0, size_of::<RestartMemory>() as u64);
    if is_start {
        restart_name::sweep(&directory, &name, end);
    }
    let name = CString::new(format!("/{name}")).expect("the name holds no NUL");
    let mapped = open(&name, flags, directory.uid()).and_then(|file| {
        if is_start {
            restart_name::sign(&file, end)?;
        }
        map(file.as_raw_fd(), 0)
    });
    mapped.unwrap_or_else(|cause| {
        // SAFETY: the name is a C string.
        unsafe { libc::shm_unlink(name.as_ptr()) };
        if is_start {
            pgrx::log!("snowid: could not use shared memory object {name:?}, so a restart will be slower: {cause}");
        }
        map(-1, libc::MAP_ANONYMOUS).expect("a page of memory can be mapped")
    })
}

fn open(name: &CString, flags: libc::c_int, owner: u32) -> io::Result<File> {
    // SAFETY: the name is a C string, and a new descriptor has no other owner.
    let file = unsafe {
        match libc::shm_open(name.as_ptr(), libc::O_RDWR | flags, 0o600) {
            ..0 => return Err(io::Error::last_os_error()),
            descriptor => File::from_raw_fd(descriptor),
        }
    };
    // Any user can create an object of this name, so check its owner and its mode.
    let found = file.metadata()?;
    if !found.is_file() || found.uid() != owner || found.mode() & 0o077 != 0 {
        return Err(io::Error::other("it is open to another user"));
    }
    if found.len() < size_of::<RestartMemory>() as u64 {
        // Unlike a change of length, this fails now if memory is short, and not with SIGBUS later.
        // SAFETY: the descriptor is open.
        match unsafe { libc::posix_fallocate(file.as_raw_fd(), 0, size_of::<RestartMemory>() as _) }
        {
            0 => {}
            errno => return Err(io::Error::from_raw_os_error(errno)),
        }
    }
    Ok(file)
}

fn map(descriptor: libc::c_int, flags: libc::c_int) -> io::Result<&'static RestartMemory> {
    let access = libc::PROT_READ | libc::PROT_WRITE;
    let (size, flags) = (size_of::<RestartMemory>(), libc::MAP_SHARED | flags);
    // SAFETY: a new mapping at an address of the kernel's choice disturbs nothing. It is aligned,
    // long enough and never unmapped, and any bits are valid atomics.
    unsafe {
        match libc::mmap(null_mut(), size, access, flags, descriptor, 0) {
            libc::MAP_FAILED => Err(io::Error::last_os_error()),
            memory => Ok(&*memory.cast()),
        }
    }
}
