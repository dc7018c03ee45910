//! wgpu's handles to one device, and what has gone wrong with it. wgpu panics when a device is lost during a wait; that
//! is an error like any other here.
//!
//! wgpu returns few errors. It hands them to a callback instead, at some later call. The first is kept here, and fails
//! every [`Connection::check`] from then on.

use std::cell::Cell;
use std::collections::HashMap;
use std::fmt::Display;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Once, OnceLock};
use std::time::Duration;

use parking_lot::Mutex;

use super::adapters::Adapter;
use super::pipeline::{Access, COMMON, Pipeline, compile};
use crate::error::{Error, Result};

/// A trip should take well under a second. A card that no watchdog resets is given up after this long.
const LONGEST_WAIT: Duration = Duration::from_secs(120);

/// What a driver has reported.
pub enum DriverFault {
    OutOfMemory,
    Hangs,
    Other(String),
}

pub struct Connection {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub first_fault: Arc<OnceLock<DriverFault>>,
    /// The shaders that have compiled, by their source.
    pub pipelines: Mutex<HashMap<String, Pipeline>>,
    /// The adapter and its driver, for messages.
    name: String,
    #[cfg(test)]
    pub injector: super::testing::FaultInjector,
}

impl Connection {
    pub fn open(adapter: &Adapter, limits: wgpu::Limits) -> Result<Self> {
        let name = format!("{} (driver: {})", adapter.info.name, adapter.info.driver);
        let request = wgpu::DeviceDescriptor { required_limits: limits, ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.handle.request_device(&request))
            .map_err(|error| Error::Device(format!("{name} could not be opened ({error}); use `device = cpu`")))?;
        let first_fault = watch(&device);
        Ok(Self {
            device,
            queue,
            first_fault,
            pipelines: Mutex::default(),
            name,
            #[cfg(test)]
            injector: Default::default(),
        })
    }

    /// Fails if the device has reported anything.
    pub fn check(&self) -> Result<()> {
        let name = &self.name;
        match self.first_fault.get() {
            None => Ok(()),
            Some(DriverFault::OutOfMemory) => {
                Err(Error::TooBig(format!("{name} ran out of memory; lower `gpu_memory` or use `device = cpu`")))
            }
            Some(DriverFault::Hangs) => {
                Err(self.failed(format!("it has not answered for {} s", LONGEST_WAIT.as_secs())))
            }
            Some(DriverFault::Other(why)) => Err(self.failed(why)),
        }
    }

    /// The error that says that this device has failed, and `why`.
    pub fn failed(&self, why: impl Display) -> Error {
        // wgpu's own messages have several lines.
        let why = why.to_string().split_whitespace().collect::<Vec<_>>().join(" ");
        Error::Device(format!("{} failed: {why}; `device = cpu` avoids it", self.name))
    }

    /// Compiles `shaders/common.wgsl` and then `parts`, whose own buffers are bound from 2 up with the given access.
    pub fn pipeline(&self, name: &str, parts: &[&str], buffers: &[Access]) -> Result<Pipeline> {
        let source = [&[COMMON], parts].concat().join("\n");
        #[cfg(test)]
        let source = self.injector.compiling(self, source);
        let mut compiled = self.pipelines.lock();
        if let Some(pipeline) = compiled.get(&source) {
            return Ok(pipeline.clone());
        }
        #[cfg(test)]
        super::testing::translate(name, &source);

        let pipeline = compile(&self.device, name, &source, buffers);
        self.check()?;
        compiled.insert(source, pipeline.clone());
        Ok(pipeline)
    }

    /// Hands commands to the device, with all uploads so far.
    pub fn submit(&self, encoder: wgpu::CommandEncoder) -> Result<()> {
        #[cfg(test)]
        let encoder = self.injector.submitting(self, encoder);
        let submitted = quietly(|| self.queue.submit([encoder.finish()]));
        self.check()?;
        submitted.map(drop).ok_or_else(|| self.failed("it was lost"))
    }

    /// Waits until all that was submitted has run.
    pub fn wait(&self) -> Result<()> {
        if matches!(self.first_fault.get(), Some(DriverFault::Hangs)) {
            return self.check();
        }
        let wait = wgpu::PollType::Wait { submission_index: None, timeout: Some(LONGEST_WAIT) };
        let polled = quietly(|| self.device.poll(wait));
        if matches!(polled, Some(Err(wgpu::PollError::Timeout))) {
            self.first_fault.get_or_init(|| DriverFault::Hangs);
            // To drop the last handle would wait for the device again.
            std::mem::forget((self.device.clone(), self.queue.clone()));
        }
        // What the driver has reported says more than the failure of the wait.
        self.check()?;
        match polled {
            Some(Ok(_)) => Ok(()),
            Some(Err(error)) => Err(self.failed(error)),
            None => Err(self.failed("it was lost")),
        }
    }

    /// A zeroed buffer, outside the budget.
    pub fn raw_buffer(&self, bytes: u64, usage: wgpu::BufferUsages) -> Result<wgpu::Buffer> {
        let descriptor = wgpu::BufferDescriptor { label: None, size: bytes, usage, mapped_at_creation: false };
        #[cfg(test)]
        self.injector.allocating(self, bytes);
        let buffer = self.device.create_buffer(&descriptor);
        self.check()?;
        Ok(buffer)
    }

    /// An empty list of commands.
    pub fn encoder(&self) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&Default::default())
    }
}

/// The place where the first fault of `device` will be. Later ones mostly follow from it.
fn watch(device: &wgpu::Device) -> Arc<OnceLock<DriverFault>> {
    let first_fault = Arc::new(OnceLock::new());

    let on_error = first_fault.clone();
    device.on_uncaptured_error(Arc::new(move |error| {
        on_error.get_or_init(|| match error {
            wgpu::Error::OutOfMemory { .. } => DriverFault::OutOfMemory,
            other => DriverFault::Other(other.to_string()),
        });
    }));

    let on_loss = first_fault.clone();
    device.set_device_lost_callback(move |_, why| {
        on_loss.get_or_init(|| DriverFault::Other(format!("it was lost: {why}")));
    });
    first_fault
}

thread_local! {
    static IS_EXPECTED: Cell<bool> = const { Cell::new(false) };
}

/// The result of `work`, or None if it panicked. All other panics still reach the program's own hook.
pub fn quietly<T>(work: impl FnOnce() -> T) -> Option<T> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !IS_EXPECTED.get() {
                usual(panic);
            }
        }));
    });
    IS_EXPECTED.set(true);
    let result = panic::catch_unwind(AssertUnwindSafe(work));
    IS_EXPECTED.set(false);
    result.ok()
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use super::*;

    /// The hook belongs to the process, so the test runs itself again to see what is printed.
    #[test]
    fn only_the_expected_panic_is_not_printed() {
        const INNER: &str = "ZECKON_TEST_PANICS";
        if std::env::var_os(INNER).is_some() {
            assert_eq!(quietly(|| panic!("expected")), None::<()>);
            panic!("a fault");
        }
        let mut command = Command::new(std::env::current_exe().unwrap());
        command.args(["only_the_expected_panic", "--nocapture"]).env(INNER, "1");
        let output = command.output().unwrap();
        let printed: Vec<&str> = str::from_utf8(&output.stderr).unwrap().lines().collect();
        assert!(printed.contains(&"a fault") && !printed.contains(&"expected"), "{printed:?}");
    }
}
