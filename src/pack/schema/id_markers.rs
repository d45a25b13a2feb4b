//! Marker types for `Id<T>`, for the names that have no definition type.

/// Marks the ID of a group. Several waves may use the same group name.
#[derive(Debug)]
pub struct GroupIdMarker;

/// Marks the ID of a signal, which a `Signal` action defines.
#[derive(Debug)]
pub struct SignalIdMarker;
