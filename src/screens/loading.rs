//! Loads the game's own assets and goes to the first screen, or shows which file failed and why.

use std::{fmt::Display, sync::Arc};

use bevy::{asset::UntypedAssetLoadFailedEvent, prelude::*};
use bevy_asset_loader::prelude::{ConfigureLoadingState, LoadingState, LoadingStateAppExt};

use super::shutdown::FatalError;
use crate::{
    pack::validate_sound,
    persistence::Settings,
    rendering::{
        Align, DrawLayer, DrawList, RenderingSystems, TextureSource, UI_SIZE, WindowLayout, load_embedded_font, palette,
    },
    ui::{DesignRequest, GameRequest, ReplayRequest, Screen, ui_images::UiImages},
    vfs::{InterfaceAssets, SoundAssets},
};

/// The screen to open after the assets have loaded.
#[derive(Resource)]
pub enum LaunchTarget {
    /// The title screen.
    Title,
    /// A game, at the difficulty stored in `Settings`.
    Play(Box<GameRequest>),
    /// The editor.
    Design(DesignRequest),
    /// The replay viewer.
    Replay(Box<ReplayRequest>),
}

pub(crate) fn plugin(app: &mut App) {
    app.add_loading_state(
        LoadingState::new(Screen::Loading)
            .continue_to_state(Screen::Launching)
            .on_failure_continue_to_state(Screen::LoadFailed)
            .load_collection::<InterfaceAssets>()
            .load_collection::<SoundAssets>(),
    );
    app.add_systems(OnEnter(Screen::Launching), (validate_sounds, install_ui_images, enter_initial_screen).chain());
    app.add_systems(OnEnter(Screen::LoadFailed), install_fallback_font);
    app.add_systems(
        Update,
        (record_asset_load_errors, run_error_screen.run_if(in_state(Screen::LoadFailed)))
            .chain()
            .in_set(RenderingSystems::DrawScreens),
    );
}

fn format_load_error(file: impl Display, error: impl Display) -> String {
    format!("cannot load assets/{file}: {error}")
}

fn record_asset_load_errors(
    mut load_failures: MessageReader<UntypedAssetLoadFailedEvent>,
    fatal_error: Res<FatalError>,
) {
    for load_failure in load_failures.read() {
        fatal_error.set_message(format_load_error(&load_failure.path, &load_failure.error));
    }
}

/// Checks that each sound can be decoded, because Bevy loads any bytes as an `AudioSource`.
fn validate_sounds(sounds: Res<SoundAssets>, audio_sources: Res<Assets<AudioSource>>, fatal_error: Res<FatalError>) {
    for handle in sounds.by_name.values() {
        let (Some(path), Some(source)) = (handle.path(), audio_sources.get(handle)) else { continue };
        if let Err(error) = validate_sound(source.bytes.clone()) {
            fatal_error.set_message(format_load_error(path, error));
        }
    }
}

fn install_ui_images(
    mut commands: Commands,
    ui_assets: Res<InterfaceAssets>,
    images: Res<Assets<Image>>,
    fatal_error: Res<FatalError>,
    mut draw_list: ResMut<DrawList>,
) {
    let load_pixels = |handle: &Handle<Image>| {
        let (Some(path), Some(image)) = (handle.path(), images.get(handle)) else { return default() };
        let dynamic_image = image
            .clone()
            .try_into_dynamic()
            .inspect_err(|error| fatal_error.set_message(format_load_error(path, error)));
        Arc::new(dynamic_image.unwrap_or_default().into_rgba8())
    };
    draw_list.font_texture = TextureSource::Image(load_pixels(&ui_assets.font));
    commands.insert_resource(UiImages {
        logo: load_pixels(&ui_assets.logo),
        medal_sheet: load_pixels(&ui_assets.medals),
        help_sheet: load_pixels(&ui_assets.help_illustrations),
    });
}

fn enter_initial_screen(
    mut commands: Commands,
    mut launch_target: ResMut<LaunchTarget>,
    settings: Res<Settings>,
    fatal_error: Res<FatalError>,
) {
    match std::mem::replace(&mut *launch_target, LaunchTarget::Title) {
        _ if fatal_error.message().is_some() => commands.set_state(Screen::LoadFailed),
        LaunchTarget::Title => commands.set_state(Screen::Title),
        LaunchTarget::Play(mut request) => {
            request.setup.difficulty = settings.difficulty;
            request.start_game(&mut commands);
        }
        LaunchTarget::Replay(request) => request.start_playback(&mut commands),
        LaunchTarget::Design(request) => {
            commands.insert_resource(request);
            commands.set_state(Screen::Design);
        }
    }
}

/// Installs the embedded font, because the asset that failed to load may be the font.
fn install_fallback_font(mut commands: Commands, mut draw_list: ResMut<DrawList>) {
    commands.remove_resource::<SoundAssets>();
    draw_list.font_texture = load_embedded_font();
}

fn run_error_screen(
    mut draw_list: ResMut<DrawList>,
    fatal_error: Res<FatalError>,
    layout: Res<WindowLayout>,
    keys: Res<ButtonInput<KeyCode>>,
    mut exit_writer: MessageWriter<AppExit>,
) {
    let cause = fatal_error.message().unwrap_or("cannot load its assets");
    let text = format!("The game {cause}\n\nFix or restore the file. Escape quits.");
    let area = Rect::from_corners(Vec2::ZERO, UI_SIZE).inflate(-24.0);
    draw_list.create_painter(layout.ui_space, DrawLayer::Notification).draw_paragraph(
        &text,
        area,
        Align::Left,
        palette::RED,
    );
    if keys.just_pressed(KeyCode::Escape) {
        exit_writer.write(AppExit::error());
    }
}
