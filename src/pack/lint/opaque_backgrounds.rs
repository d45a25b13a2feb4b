//! Warns about sprites whose background is not transparent.

use image::RgbaImage;

use super::unvalidated_pack::UnvalidatedPack;
use crate::pack::{
    diagnostics::{Diagnostics, Span},
    media::sprite::{Frame, SpriteStrip},
    parser::id::Id,
};

pub(super) fn check_opaque_backgrounds(pack: &UnvalidatedPack, diagnostics: &mut Diagnostics) {
    let mut sprites: Vec<Id<SpriteStrip>> = Vec::new();
    sprites.extend(pack.manifest.iter().flat_map(|manifest| manifest.ship.sprites.iter()));
    sprites.extend(pack.waves.iter().filter_map(|(_, wave)| wave.ship.as_ref()?.sprites.as_ref()).flatten());
    for (_, enemy) in pack.enemies.iter().filter(|(_, enemy)| enemy.collider.span == Span::default()) {
        sprites.push(enemy.sprite);
        sprites.extend(enemy.phases.iter().filter_map(|phase| phase.sprite));
    }
    // Warn once per sprite.
    sprites.sort_by_key(|id| id.index);
    sprites.dedup();
    for id in sprites.into_iter().filter(|&id| pack.sprites.get(id).is_some_and(|sprite| !sprite.is_explicitly_opaque))
    {
        if pack.sprites.get(id).is_some_and(|sprite| has_opaque_background(&sprite.get_frame(0).pixels)) {
            let message = format!(
                "sprite `{}` has no transparent pixels and a border of one colour, so its background collides too",
                diagnostics.get_quoted_name(id.span).unwrap_or(pack.sprites.get_name(id))
            );
            diagnostics.add_warning(id.span, message).add_help("make the background transparent in an image editor. If the rectangle is intended, write `collider: Traced` on the enemy, or define the sprite with `opaque: true`");
        }
    }
}

/// Returns whether `image` is fully opaque with a uniform border. An image of a single colour has no background.
fn has_opaque_background(image: &RgbaImage) -> bool {
    let (width, height) = image.dimensions();
    let border_colour = image[(0, 0)];
    let horizontal_edges = (0..width).flat_map(|x| [(x, 0), (x, height - 1)]);
    let vertical_edges = (0..height).flat_map(|y| [(0, y), (width - 1, y)]);
    image.pixels().all(Frame::is_solid_pixel)
        && horizontal_edges.chain(vertical_edges).all(|position| image[position] == border_colour)
        && image.pixels().any(|&pixel| pixel != border_colour)
}
