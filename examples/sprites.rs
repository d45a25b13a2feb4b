//! Two sprites that hit only where their pixels meet. Move the ring with the arrow keys: the star fits in its hole.
//!
//! `cargo run --example sprites`

use bevy::{asset::RenderAssetUsages, image::ToExtents, prelude::*};
use polygon_invaders::prelude::*;

const SPEED: f32 = 200.0;

#[derive(Component)]
struct Player;

fn main() {
    App::new()
        .add_plugins((DefaultPlugins.set(ImagePlugin::default_nearest()), PolygonColliderPlugin::default()))
        .add_systems(Startup, spawn_sprites)
        .add_systems(FixedUpdate, (move_player, rotate_obstacle))
        .add_systems(FixedPostUpdate, show_contacts.after(PolygonColliderSystems))
        .run();
}

/// Draws a 32×32 image. A game would call `AssetServer::load` instead.
fn create_image(is_solid: fn(Vec2) -> bool) -> Image {
    let mut image = Image { asset_usage: RenderAssetUsages::all(), ..default() };
    image.resize(UVec2::splat(32).to_extents());
    let positions = (0..32 * 32).map(|index| IVec2::new(index % 32, index / 32).as_vec2() - 15.5);
    image.data = Some(positions.flat_map(|position| [255 * u8::from(is_solid(position)); 4]).collect());
    image
}

fn spawn_sprites(mut commands: Commands, mut images: ResMut<Assets<Image>>) {
    let ring = images.add(create_image(|position| (12.0..16.0).contains(&position.length())));
    let star = images.add(create_image(|position| (position.x * position.y).abs() < 5.0));
    commands.spawn(Camera2d);
    commands.spawn((Sprite::from_image(star), Transform::from_scale(Vec3::splat(4.0)), SpriteCollider));
    let transform = Transform::from_xyz(-300.0, 0.0, 1.0).with_scale(Vec3::splat(8.0));
    commands.spawn((Sprite::from_image(ring), transform, SpriteCollider, Player));
}

fn move_player(mut player: Single<&mut Transform, With<Player>>, keys: Res<ButtonInput<KeyCode>>, time: Res<Time>) {
    let get_axis = |negative, positive| f32::from(keys.pressed(positive)) - f32::from(keys.pressed(negative));
    let x = get_axis(KeyCode::ArrowLeft, KeyCode::ArrowRight);
    let y = get_axis(KeyCode::ArrowDown, KeyCode::ArrowUp);
    player.translation += Vec3::new(x, y, 0.0) * SPEED * time.delta_secs();
}

fn rotate_obstacle(mut obstacle: Single<&mut Transform, (With<Sprite>, Without<Player>)>, time: Res<Time>) {
    obstacle.rotate_z(0.5 * time.delta_secs());
}

fn show_contacts(
    mut started: MessageReader<ContactStarted>,
    mut ended: MessageReader<ContactEnded>,
    mut player: Single<&mut Sprite, With<Player>>,
) {
    for hit in started.read() {
        info!("{} hit {} at {}", hit.source, hit.target, hit.point);
        player.color = Color::srgb(1.0, 0.2, 0.2);
    }
    if ended.read().count() > 0 {
        player.color = Color::WHITE;
    }
}
