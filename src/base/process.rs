//! Child processes and temporary folders, none of which outlives the run.

use std::collections::BTreeSet;
use std::io::Read;
use std::path::PathBuf;
use std::process::Output;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tempfile::TempDir;

use crate::base::error::{Error, Result};

pub const MAX_OUTPUT_BYTES: u64 = 256 << 20;

struct Leftovers {
    children: BTreeSet<u32>,
    /// Holds every temporary folder.
    root: Option<PathBuf>,
}

static LEFTOVERS: Mutex<Leftovers> = Mutex::new(Leftovers { children: BTreeSet::new(), root: None });

fn leftovers() -> MutexGuard<'static, Leftovers> {
    LEFTOVERS.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn temp_dir() -> Result<TempDir> {
    let failed = |cause: std::io::Error| {
        Error::in_file(std::env::temp_dir(), format!("cannot make a temporary folder ({cause}); set TMPDIR"))
    };
    let mut leftovers = leftovers();
    let root = match &leftovers.root {
        Some(root) => root,
        // Hidden, so that another run does not take the copies for charts where TMPDIR is inside the project.
        None => leftovers.root.insert(TempDir::with_prefix(".chartgate-").map_err(failed)?.keep()),
    };
    TempDir::with_prefix_in("t", root).map_err(failed)
}

/// Runs one program to its end, whatever its exit code, and captures its output. Its input is empty unless given.
pub fn run(command: duct::Expression, timeout: Duration) -> Result<Output> {
    let failed = |cause: std::io::Error| Error::new(format!("could not be run: {cause}"));
    let (stdout, stdout_writer) = std::io::pipe().map_err(failed)?;
    let (stderr, stderr_writer) = std::io::pipe().map_err(failed)?;
    let (handle, pids) = {
        // The pipes end only when this copy of their writers is gone.
        let command = own_group(command).stdin_null().stdout_file(stdout_writer).stderr_file(stderr_writer).unchecked();
        let mut leftovers = leftovers();
        let handle = command.start().map_err(failed)?;
        let pids = handle.pids();
        leftovers.children.extend(&pids);
        pids.iter().for_each(|pid| confine(*pid, timeout));
        (handle, pids)
    };
    let kill = || {
        pids.iter().copied().for_each(kill_group);
        handle.kill().ok();
    };
    let read = |pipe: std::io::PipeReader| {
        let mut bytes = Vec::new();
        let is_whole = pipe.take(MAX_OUTPUT_BYTES).read_to_end(&mut bytes).is_ok_and(|n| (n as u64) < MAX_OUTPUT_BYTES);
        if !is_whole {
            kill();
        }
        is_whole.then_some(bytes)
    };
    let (status, stdout, stderr) = std::thread::scope(|scope| {
        let (stdout, stderr) = (scope.spawn(|| read(stdout)), scope.spawn(|| read(stderr)));
        let status = handle.wait_timeout(timeout).map(|output| output.map(|output| output.status));
        // Also ends whatever the program left behind, which would hold the pipes open.
        kill();
        handle.wait().ok();
        (status, stdout.join().ok().flatten(), stderr.join().ok().flatten())
    });
    leftovers().children.retain(|pid| !pids.contains(pid));
    match (status.map_err(failed)?, stdout, stderr) {
        (Some(status), Some(stdout), Some(stderr)) => Ok(Output { status, stdout, stderr }),
        (None, ..) => Err(Error::new(format!("did not finish within the limit of {} s", timeout.as_secs()))),
        _ => Err(Error::new(format!("printed more than the limit of {} MiB", MAX_OUTPUT_BYTES >> 20))),
    }
}

/// Ends every child and removes every temporary folder.
pub fn clean_up() {
    sweep(&mut leftovers());
}

fn sweep(leftovers: &mut Leftovers) {
    std::mem::take(&mut leftovers.children).into_iter().for_each(kill_group);
    if let Some(root) = leftovers.root.take() {
        // Another thread may still be writing there.
        for _ in 0..20 {
            if std::fs::remove_dir_all(&root).is_ok() || !root.exists() {
                break;
            }
            std::thread::sleep(Duration::from_millis(20));
        }
    }
}

#[cfg(unix)]
pub fn clean_up_on_signals() {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
    let Ok(mut signals) = signal_hook::iterator::Signals::new([SIGINT, SIGTERM, SIGHUP]) else { return };
    std::thread::spawn(move || {
        if let Some(signal) = signals.forever().next() {
            // Keeping the lock stops other threads from starting anything new.
            let mut leftovers = leftovers();
            sweep(&mut leftovers);
            std::process::exit(128 + signal);
        }
    });
}

/// The console sends Ctrl-C to the children itself.
#[cfg(not(unix))]
pub fn clean_up_on_signals() {
    let interrupted = std::sync::Arc::new(std::sync::atomic::AtomicBool::new(false));
    if signal_hook::flag::register(signal_hook::consts::SIGINT, interrupted.clone()).is_ok() {
        std::thread::spawn(move || {
            while !interrupted.load(std::sync::atomic::Ordering::Relaxed) {
                std::thread::sleep(Duration::from_millis(50));
            }
            let mut leftovers = leftovers();
            sweep(&mut leftovers);
            std::process::exit(130);
        });
    }
}

/// A template can ask for any amount of memory. The limit on CPU time ends a loop even after we were killed ourselves.
#[cfg(target_os = "linux")]
fn confine(pid: u32, timeout: Duration) {
    const MAX_MEMORY_BYTES: u64 = 4 << 30;
    let cores = std::thread::available_parallelism().map_or(1, |cores| cores.get() as u64);
    for (resource, most) in [(libc::RLIMIT_DATA, MAX_MEMORY_BYTES), (libc::RLIMIT_CPU, (timeout.as_secs() + 1) * cores)]
    {
        let most = libc::rlim_t::try_from(most).unwrap_or(libc::RLIM_INFINITY);
        let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
        // SAFETY: `limit` outlives both calls, and the process is a child that nobody has waited for yet.
        unsafe {
            if libc::prlimit(pid as libc::pid_t, resource, std::ptr::null(), &mut limit) == 0 && limit.rlim_cur > most {
                limit = libc::rlimit { rlim_cur: most, rlim_max: most };
                libc::prlimit(pid as libc::pid_t, resource, &limit, std::ptr::null_mut());
            }
        }
    }
}

#[cfg(not(target_os = "linux"))]
fn confine(_pid: u32, _timeout: Duration) {}

#[cfg(unix)]
fn own_group(command: duct::Expression) -> duct::Expression {
    command.before_spawn(|command| {
        std::os::unix::process::CommandExt::process_group(command, 0);
        Ok(())
    })
}

/// SIGKILL, because a looping render ignores SIGTERM.
#[cfg(unix)]
fn kill_group(leader: u32) {
    // SAFETY: killpg takes no pointers, and the group is one that we made.
    unsafe { libc::killpg(leader as libc::pid_t, libc::SIGKILL) };
}

#[cfg(not(unix))]
fn own_group(command: duct::Expression) -> duct::Expression {
    command
}

#[cfg(not(unix))]
fn kill_group(_leader: u32) {}
