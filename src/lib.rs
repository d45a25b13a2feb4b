//! Pixel-exact, swept 2D collision for Bevy, and the game that it was made for. **What you see is what hits.**
//!
//! ```
//! use bevy::prelude::*;
//! use polygon_invaders::prelude::*;
//!
//! let mut app = App::new();
//! // A game would add `DefaultPlugins`, and `PolygonColliderPlugin::default()` to run in `FixedPostUpdate`.
//! app.add_plugins((MinimalPlugins, AssetPlugin::default(), PolygonColliderPlugin::new(Update)));
//! let image = app.init_asset::<Image>().world_mut().resource_mut::<Assets<Image>>().add(Image::default());
//!
//! let world = app.world_mut();
//! let wall = world.spawn((Sprite::from_image(image.clone()), Transform::default(), SpriteCollider)).id();
//! let bullet = world.spawn((Sprite::from_image(image), Transform::from_xyz(-101.0, 0.0, 0.0), SpriteCollider)).id();
//! app.update();
//!
//! // Motion is swept, so a one-pixel bullet that moves 200 pixels in a tick hits a one-pixel wall.
//! app.world_mut().get_mut::<Transform>(bullet).unwrap().translation.x += 200.0;
//! app.update();
//! let hit = *app.world().resource::<Messages<Hit>>().iter_current_update_messages().next().unwrap();
//! assert_eq!((hit.source, hit.target), (wall, bullet));
//! assert!((hit.time - 0.5).abs() < 0.001);
//! ```
//!
//! Start from the [`prelude`]; `docs/library.md` is the guide. [`collision`] has the plugin, and [`geometry`] has the
//! shapes and the hit test, with no ECS.
//!
//! | Feature | Adds |
//! |---|---|
//! | `game` (default) | The game: all other modules, which `docs/architecture.md` describes. Turn it off to use the collider |
//! | `debug-overlay` | `PolygonColliderDebugPlugin`, which draws colliders and hits with gizmos |

#![warn(missing_docs)]

#[cfg(feature = "game")]
pub mod audio;
#[cfg(feature = "game")]
pub mod bot;
#[cfg(feature = "game")]
pub mod cli;
pub mod collision;
#[cfg(feature = "game")]
pub mod editor;
#[cfg(feature = "game")]
pub mod game;
pub mod geometry;
#[cfg(feature = "game")]
pub mod input;
#[cfg(feature = "game")]
pub mod pack;
#[cfg(feature = "game")]
mod panics;
#[cfg(feature = "game")]
pub mod persistence;
pub mod prelude;
#[cfg(feature = "game")]
pub mod rendering;
#[cfg(feature = "game")]
pub mod replay;
#[cfg(feature = "game")]
pub mod screens;
#[cfg(feature = "game")]
pub mod ui;
#[cfg(feature = "game")]
pub mod vfs;
