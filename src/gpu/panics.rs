//! wgpu panics when a device is lost during a wait. That is an error like any other, and must not be printed.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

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
