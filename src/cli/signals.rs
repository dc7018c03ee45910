//! Ctrl-C, and the other signals that end a run or warn of its end.
//!
//! A signal asks the work to stop, which it does at its next look at the observer. Some work cannot look: a write to a
//! pipe that nobody reads, a driver that compiles. So a watchdog ends the program if it has not ended by itself.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::thread::{self, sleep};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use super::errors::{say_within, status_of_signal};

/// The time between two looks of the watchdog.
const TICK: Duration = Duration::from_millis(50);
/// A SIGINT within this time of the first signal is its echo: `timeout` signals a process, and then its group.
const ECHO: Duration = Duration::from_millis(150);
/// The time that the work has to stop by itself, unless it has a checkpoint to save.
const GRACE: Duration = Duration::from_millis(700);
/// The time that the watchdog gives a message of its own: standard error may be the very pipe that is stalled.
const PATIENCE: Duration = Duration::from_millis(100);

/// Puts a file in order, and returns what to tell of it.
type Cleanup = Box<dyn FnOnce() -> Option<String> + Send>;

#[derive(Default)]
pub struct Signals {
    /// The number of the signal that came, or 0.
    number: Arc<AtomicUsize>,
    /// Set by each SIGINT.
    interrupted: Arc<AtomicBool>,
    /// Counts the starts and ends of waits for another program, so it is odd during one.
    waits: AtomicU64,
    has_checkpoint: AtomicBool,
    cleanup: Mutex<Option<Cleanup>>,
}

impl Signals {
    /// From now on a signal asks the work to stop. Where that cannot be set up, signals keep their usual effect.
    pub fn catch(self: &Arc<Self>) {
        let signals = self.clone();
        if thread::Builder::new().spawn(move || signals.watch()).is_err() {
            return;
        }
        let _ = flag::register(SIGINT, self.interrupted.clone());
        for signal in [SIGINT, SIGTERM].into_iter().chain(warnings()) {
            let _ = flag::register_usize(signal, self.number.clone(), signal as usize);
        }
        #[cfg(windows)]
        catch_closing_console();
    }

    /// The number of the signal that came, if one did.
    pub fn received(&self) -> Option<u8> {
        match self.number.load(Relaxed) {
            0 => None,
            number => Some(number as u8),
        }
    }

    /// Acts as if this process had received the signal of another rank, unless that is 0.
    pub fn adopt(&self, signal: u8) {
        self.number.fetch_max(signal.into(), Relaxed);
    }

    /// The work may now take as long as it needs to stop.
    pub fn wait_for_checkpoint(&self) {
        self.has_checkpoint.store(true, Relaxed);
    }

    /// Runs `transfer`, which may wait for another program for ever. If it does, a signal ends this one at once.
    pub fn waiting<T>(&self, transfer: impl FnOnce() -> T) -> T {
        self.waits.fetch_add(1, Relaxed);
        let outcome = transfer();
        self.waits.fetch_add(1, Relaxed);
        outcome
    }

    /// Sets what the watchdog does before it ends the program.
    pub fn on_abrupt_end(&self, cleanup: Cleanup) {
        *self.cleanup.lock() = Some(cleanup);
    }

    /// The watchdog's thread. It comes to its end only if the program does not.
    fn watch(&self) {
        let signal = loop {
            match self.received() {
                Some(signal) => break signal,
                None => sleep(TICK),
            }
        };
        self.give_time_to_stop();
        let cleanup = self.cleanup.lock().take();
        let last_words = match cleanup.and_then(|tidy| tidy()) {
            Some(note) => format!("note: {note}\ninterrupted"),
            None => "interrupted".into(),
        };
        say_within(PATIENCE, last_words);
        signal_hook::low_level::exit(status_of_signal(signal).into());
    }

    /// Returns once there is no point in waiting longer.
    fn give_time_to_stop(&self) {
        let began = Instant::now();
        sleep(ECHO);
        self.interrupted.store(false, Relaxed);
        let mut has_told = false;
        loop {
            let waits = self.waits.load(Relaxed);
            sleep(TICK);
            let is_stalled = waits % 2 == 1 && self.waits.load(Relaxed) == waits;
            let is_late = began.elapsed() >= GRACE;
            let is_interrupted_again = self.interrupted.load(Relaxed);
            if is_stalled || is_interrupted_again || (is_late && !self.has_checkpoint.load(Relaxed)) {
                return;
            }
            if is_late && !has_told {
                say_within(PATIENCE, "note: stopping to save the checkpoint; a further Ctrl-C does not wait".into());
                has_told = true;
            }
        }
    }
}

/// With its signal caught, a limit on the size of files is a failed write like any other.
pub fn survive_file_size_limit() {
    #[cfg(unix)]
    let _ = flag::register(signal_hook::consts::SIGXFSZ, Arc::default());
}

/// A hang-up, and the signals by which schedulers warn of the end; but none that is ignored, as the first is under
/// `nohup`.
#[cfg(unix)]
fn warnings() -> impl Iterator<Item = i32> {
    [libc::SIGHUP, libc::SIGUSR1, libc::SIGUSR2, libc::SIGXCPU].into_iter().filter(|&signal| {
        // SAFETY: all zeros is a valid `sigaction`.
        let mut current: libc::sigaction = unsafe { std::mem::zeroed() };
        // SAFETY: with no new action the call only fills `current`, which is ours.
        unsafe { libc::sigaction(signal, std::ptr::null(), &raw mut current) };
        current.sa_sigaction != libc::SIG_IGN
    })
}

#[cfg(not(unix))]
fn warnings() -> impl Iterator<Item = i32> {
    std::iter::empty()
}

/// Makes Ctrl-Break, and the closing of the console, act as SIGTERM.
#[cfg(windows)]
fn catch_closing_console() {
    use windows_sys::Win32::System::Console::{CTRL_C_EVENT, SetConsoleCtrlHandler};

    extern "system" fn handle(event: u32) -> i32 {
        if event == CTRL_C_EVENT {
            return 0;
        }
        let _ = signal_hook::low_level::raise(SIGTERM);
        // Windows calls this on a thread of its own, and ends the process as soon as it returns.
        loop {
            thread::park();
        }
    }
    // SAFETY: the handler has the signature that Windows calls, and lives as long as the program.
    unsafe { SetConsoleCtrlHandler(Some(handle), 1) };
}
