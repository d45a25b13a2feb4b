//! The console that Windows opens for a program that is started by a double-click.
//!
//! The game is built as a console program, so that a terminal waits for a command and gets its output and status.

use std::{
    io::{self, IsTerminal},
    panic,
    ptr::null_mut,
    sync::atomic::{AtomicBool, Ordering},
};

use windows_sys::Win32::{
    System::Console::{
        FreeConsole, GetConsoleProcessList, STD_ERROR_HANDLE, STD_INPUT_HANDLE, STD_OUTPUT_HANDLE, SetStdHandle,
    },
    UI::WindowsAndMessaging::{MB_ICONERROR, MB_SETFOREGROUND, MessageBoxW},
};

/// The maximum lines in the message box. More would push its button off the screen.
const MAX_LINE_COUNT: usize = 30;

static IS_DETACHED: AtomicBool = AtomicBool::new(false);

/// Closes the console if no other process is attached to it. Later errors and panics are shown in a message box.
pub(super) fn detach_console_if_unshared() {
    let mut process_ids = [0; 2];
    // SAFETY: the pointer and the length both describe `process_ids`.
    let attached_process_count = unsafe { GetConsoleProcessList(process_ids.as_mut_ptr(), process_ids.len() as u32) };
    if attached_process_count != 1 || !io::stdout().is_terminal() || !io::stderr().is_terminal() {
        return;
    }
    // SAFETY: these calls dereference no pointer. The handles are cleared because Windows may reuse them for files.
    unsafe {
        FreeConsole();
        for stream in [STD_INPUT_HANDLE, STD_OUTPUT_HANDLE, STD_ERROR_HANDLE] {
            SetStdHandle(stream, null_mut());
        }
    }
    IS_DETACHED.store(true, Ordering::Relaxed);
    panic::set_hook(Box::new(|panic| show_error_box_if_detached(&panic.to_string())));
}

/// Shows `message` in a message box if the console was detached, and blocks until the box is dismissed.
pub(super) fn show_error_box_if_detached(message: &str) {
    if !IS_DETACHED.load(Ordering::Relaxed) {
        return;
    }
    let to_utf16 = |text: &str| text.encode_utf16().chain([0]).collect::<Vec<_>>();
    let text = to_utf16(&message.lines().take(MAX_LINE_COUNT).collect::<Vec<_>>().join("\n"));
    let title = to_utf16("Polygon Invaders");
    // SAFETY: both strings are NUL-terminated, and outlive the call.
    unsafe { MessageBoxW(null_mut(), text.as_ptr(), title.as_ptr(), MB_ICONERROR | MB_SETFOREGROUND) };
}
