//! Data for migrating score formats 1 and 2, which refer to the 0.1.0 campaign. The current campaign differs from it.

use super::wave_key::WaveKey;

/// The pack key of the built-in campaign.
pub(super) const CAMPAIGN_PACK_KEY: &str = "campaign";

/// The pack key for the scores of the 0.1.0 campaign. It is also the display name of their tables.
pub const LEGACY_CAMPAIGN_PACK_KEY: &str = "Campaign 0.1.0";

const LEGACY_CAMPAIGN_SECTORS: [(&str, [&str; 6]); 4] = [
    ("Orbit", ["first-contact", "wasp-nest", "slipstream", "carousel", "blockade", "warden"]),
    ("Belt", ["scree", "borers", "geodes", "maelstrom", "rockslide", "dredger"]),
    ("Prism", ["halos", "keyholes", "bank-shot", "ricochet", "clockwork", "kaleidoscope"]),
    ("Hive", ["barges", "honeycomb", "spores", "centipede", "royal-guard", "mothership"]),
];

/// Iterates over the waves of the 0.1.0 campaign, in the order of the stage indices that format 1 stored.
pub(super) fn iter_legacy_campaign_waves() -> impl Iterator<Item = WaveKey> {
    let create_wave_key =
        |sector: &str, wave: &str| WaveKey { wave_name: wave.into(), occurrence_index: 0, sector_name: sector.into() };
    LEGACY_CAMPAIGN_SECTORS.into_iter().flat_map(move |(sector, waves)| waves.map(|wave| create_wave_key(sector, wave)))
}
