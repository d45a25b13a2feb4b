//! The audio output device, and the sounds that are playing on it.
//!
//! Bevy's `AudioPlugin` is not used: it starts each sound at the wrong pitch, and cannot release a disconnected device.

use std::{
    io::Cursor,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU32, AtomicUsize, Ordering},
        mpsc::channel,
    },
    thread,
    time::{Duration, Instant},
};

use bevy::prelude::*;
use parking_lot::Mutex;
use rodio::{
    Decoder, DeviceSinkBuilder, Source as _,
    cpal::{
        self, StreamError,
        traits::{DeviceTrait, HostTrait},
    },
    source::Done,
};

/// The minimum interval between attempts to open the default device.
const RETRY_INTERVAL: Duration = Duration::from_secs(2);
/// Sleep after a stream error. A disconnected device repeats its error until closed, which would busy-loop its thread.
const ERROR_BACKOFF: Duration = Duration::from_millis(50);
/// The interval at which a playing sound polls its `SoundControls`.
const CONTROL_POLL_INTERVAL: Duration = Duration::from_millis(5);

/// A shared handle to the output device. Without a device, no sound is played.
#[derive(Resource, Default, Clone)]
pub struct AudioOutput(Arc<Mutex<Option<OpenDevice>>>);

struct OpenDevice {
    mixer: rodio::mixer::Mixer,
    /// Shared with each `PlayingSound` on this device, which counts as finished once this is false.
    is_open: Arc<AtomicBool>,
}

/// A handle to a playing sound. Dropping the handle stops the sound.
pub(super) struct PlayingSound {
    controls: Arc<SoundControls>,
    /// 1 while the sound plays, and 0 once it has ended.
    active_source_count: Arc<AtomicUsize>,
    is_device_open: Arc<AtomicBool>,
}

struct SoundControls {
    /// The volume, as `f32::to_bits`.
    volume_bits: AtomicU32,
    is_stopped: AtomicBool,
}

impl AudioOutput {
    /// Routes new sounds to `mixer`, or discards them on `None`. Marks sounds on the previous device as finished.
    pub fn set_device_mixer(&self, mixer: Option<rodio::mixer::Mixer>) {
        let mut device = self.0.lock();
        if let Some(previous_device) = &*device {
            previous_device.is_open.store(false, Ordering::Relaxed);
        }
        *device = mixer.map(|mixer| OpenDevice { mixer, is_open: Arc::new(AtomicBool::new(true)) });
    }

    /// Spawns a thread that opens the system's default device, and opens the current default after each disconnection.
    pub fn spawn_device_thread(&self) {
        let audio_output = self.clone();
        thread::spawn(move || {
            suppress_alsa_errors();
            let host = cpal::default_host();
            // If the default device fails at startup, as on an HDMI-only sound card, try the other devices.
            if !audio_output.play_until_disconnected(host.default_output_device()) {
                for device in host.output_devices().into_iter().flatten().filter(is_usable_device) {
                    if audio_output.play_until_disconnected(Some(device)) {
                        break;
                    }
                }
            }
            loop {
                let start_time = Instant::now();
                suppress_alsa_errors();
                audio_output.play_until_disconnected(host.default_output_device());
                thread::sleep(RETRY_INTERVAL.saturating_sub(start_time.elapsed()));
            }
        });
    }

    /// Blocks until `device` disconnects, and returns true. Returns false immediately if it cannot be opened.
    fn play_until_disconnected(&self, device: Option<cpal::Device>) -> bool {
        let Some(device) = device else { return false };
        let (disconnect_sender, disconnect_receiver) = channel();
        let on_error = move |error| {
            if error != StreamError::BufferUnderrun {
                suppress_alsa_errors();
                // Only the first error is received, so later sends may fail.
                _ = disconnect_sender.send(());
                thread::sleep(ERROR_BACKOFF);
            }
        };
        let Ok(builder) = DeviceSinkBuilder::from_device(device) else { return false };
        let Ok(mut sink) = builder.with_error_callback(on_error).open_sink_or_fallback() else { return false };
        sink.log_on_drop(false);
        self.set_device_mixer(Some(sink.mixer().clone()));
        _ = disconnect_receiver.recv();
        self.set_device_mixer(None);
        true
    }

    /// Starts playing `encoded_bytes`. Returns `None` if there is no device or the decoder rejects the bytes.
    pub(super) fn play_sound(&self, encoded_bytes: &Arc<[u8]>, volume: f32, is_looping: bool) -> Option<PlayingSound> {
        let device = self.0.lock();
        let device = device.as_ref()?;
        let decoder = Decoder::new(Cursor::new(encoded_bytes.clone())).ok()?;
        let samples: Box<dyn rodio::Source + Send> =
            if is_looping { Box::new(decoder.repeat_infinite()) } else { Box::new(decoder) };

        let controls = Arc::new(SoundControls { volume_bits: volume.to_bits().into(), is_stopped: false.into() });
        let sound = PlayingSound {
            controls: controls.clone(),
            active_source_count: Arc::new(1.into()),
            is_device_open: device.is_open.clone(),
        };
        let controlled_source =
            samples.amplify(volume).stoppable().periodic_access(CONTROL_POLL_INTERVAL, move |source| {
                source.inner_mut().set_factor(f32::from_bits(controls.volume_bits.load(Ordering::Relaxed)));
                if controls.is_stopped.load(Ordering::Relaxed) {
                    source.stop();
                }
            });
        device.mixer.add(Done::new(controlled_source, sound.active_source_count.clone()));
        Some(sound)
    }
}

impl PlayingSound {
    pub fn set_volume(&self, volume: f32) {
        self.controls.volume_bits.store(volume.to_bits(), Ordering::Relaxed);
    }

    /// Returns whether the sound has ended or its device has been closed.
    pub fn is_finished(&self) -> bool {
        self.active_source_count.load(Ordering::Relaxed) == 0 || !self.is_device_open.load(Ordering::Relaxed)
    }
}

impl Drop for PlayingSound {
    fn drop(&mut self) {
        self.controls.is_stopped.store(true, Ordering::Relaxed);
    }
}

/// Excludes ALSA's `null` driver, which consumes samples unthrottled, and `jack`, which writes to the terminal.
fn is_usable_device(device: &cpal::Device) -> bool {
    device.description().is_ok_and(|description| !matches!(description.driver(), None | Some("null" | "jack")))
}

/// Redirects the calling thread's ALSA errors to a new buffer. By default ALSA prints one for each unusable device.
fn suppress_alsa_errors() {
    #[cfg(target_os = "linux")]
    let _ = alsa::Output::local_error_handler();
}
