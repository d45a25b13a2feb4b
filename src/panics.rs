//! Converts a library's panic into an error, for libraries that cannot validate their input in advance.

use std::{
    cell::Cell,
    panic::{self, AssertUnwindSafe},
    sync::Once,
};

thread_local! {
    static IS_CATCHING_PANIC: Cell<bool> = const { Cell::new(false) };
}

/// Runs `operation`, and returns a panic's message as `Err` without printing it. Other threads still print theirs.
pub fn catch_panic<T>(operation: impl FnOnce() -> T) -> Result<T, String> {
    static INSTALL_HOOK_ONCE: Once = Once::new();
    INSTALL_HOOK_ONCE.call_once(|| {
        let previous_hook = panic::take_hook();
        panic::set_hook(Box::new(move |panic_info| {
            if !IS_CATCHING_PANIC.get() {
                previous_hook(panic_info);
            }
        }));
    });
    let was_catching = IS_CATCHING_PANIC.replace(true);
    let result = panic::catch_unwind(AssertUnwindSafe(operation));
    IS_CATCHING_PANIC.set(was_catching);
    result.map_err(|payload| match payload.downcast::<String>() {
        Ok(message) => *message,
        Err(other_payload) => other_payload.downcast_ref::<&str>().copied().unwrap_or_default().into(),
    })
}
