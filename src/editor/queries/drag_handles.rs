//! Drag handles: points in the field that edit a pack value when dragged.

use bevy::prelude::*;

use crate::{
    collision::Pose,
    editor::source_patch::{EditableProperty, TextPatch},
    game::{AttachedTo, Enemy, Formation, Game, LocalPose, state::formation_member::FormationMember},
    pack::{
        Coordinate, Degrees, EnemyPlacement, FormationLayout, GroupDefinition, HorizontalFlip, Length, Pack,
        PathCursor, PathStep, Point, Span, Spanned,
    },
};

/// A draggable point in the field that represents a pack value.
#[derive(Debug, Clone, Copy)]
pub struct DragHandle {
    /// The kind of object that the handle moves.
    pub kind: DragHandleKind,
    /// The position in field coordinates.
    pub position: Vec2,
    /// The pack value that the handle edits.
    pub property: EditableProperty,
    /// The other end of a line drawn from the handle, in field coordinates.
    pub line_anchor: Option<Vec2>,
    constraint: DragConstraint,
}

/// The kind of object that a [`DragHandle`] moves.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum DragHandleKind {
    /// A whole group.
    Group,
    /// An enemy of a `Points` layout.
    LayoutPoint,
    /// A part of an enemy.
    EnemyPart,
    /// The body of a part, relative to its joint.
    PartPivot,
    /// The start position of an entry.
    EntryStart,
    /// The end of a `Line`, a `To` or a `Curve`.
    StepEnd,
    /// The control point (`via`) of a `Curve`.
    CurveControlPoint,
    /// The centre of an `Arc`, which sets its radius.
    ArcCentre,
    /// The end of an `Arc`, which sets its degrees.
    ArcEnd,
}

/// The mapping from a handle's movement to its value.
#[derive(Debug, Clone, Copy)]
enum DragConstraint {
    /// A 2D value. `value_to_field` maps a change of the value to a displacement in the field.
    Point { initial_value: Vec2, value_to_field: Mat2 },
    /// A length that grows as the handle moves along `outward_direction`.
    Radius { initial_value: f32, outward_direction: Vec2 },
    /// An angle in degrees that follows the handle around `centre`.
    Angle { initial_value: f32, centre: Vec2, flip: HorizontalFlip },
}

impl DragHandle {
    pub(super) fn from_point(
        kind: DragHandleKind,
        position: Vec2,
        property: EditableProperty,
        initial_value: Vec2,
        value_to_field: Mat2,
    ) -> Self {
        Self {
            kind,
            position,
            property,
            line_anchor: None,
            constraint: DragConstraint::Point { initial_value, value_to_field },
        }
    }

    /// Returns the patch that moves the handle closest to the last of `drag_points`, changing its value by an integer.
    /// For an angle, the intermediate points determine the number of revolutions.
    pub fn compute_drag_patch(&self, drag_points: &[Vec2], pack: &Pack) -> TextPatch {
        let displacement = drag_points.last().map_or(Vec2::ZERO, |&end_point| end_point - self.position);
        match self.constraint {
            DragConstraint::Point { initial_value, value_to_field } => {
                let new_value = initial_value + (value_to_field.inverse() * displacement).round();
                pack.source_map.create_pair_patch(
                    self.property,
                    initial_value,
                    new_value.map(|coordinate| coordinate.clamp(Coordinate::MIN, Coordinate::MAX)),
                )
            }
            DragConstraint::Radius { initial_value, outward_direction } => {
                let new_value = initial_value + displacement.dot(outward_direction).round();
                pack.source_map.create_number_patch(
                    self.property,
                    initial_value,
                    new_value.clamp(Length::MIN, Length::MAX),
                )
            }
            DragConstraint::Angle { initial_value, centre, flip } => {
                let radial_directions = [&self.position]
                    .into_iter()
                    .chain(drag_points)
                    .filter_map(|&point| (point - centre).try_normalize());
                let swept_radians: f32 =
                    radial_directions.clone().zip(radial_directions.skip(1)).map(|(from, to)| from.angle_to(to)).sum();
                let new_value = initial_value + (swept_radians.to_degrees() * flip.sign()).round();
                // Keep the sign: crossing zero would flip the arc to the other side.
                let new_value = (new_value * initial_value.signum()).clamp(1.0, Degrees::MAX) * initial_value.signum();
                pack.source_map.create_number_patch(
                    self.property,
                    initial_value,
                    if swept_radians == 0.0 { initial_value } else { new_value },
                )
            }
        }
    }

    /// Returns the handle's name for the status panel.
    pub fn display_name(&self) -> &'static str {
        match self.kind {
            DragHandleKind::Group => "group",
            DragHandleKind::LayoutPoint => "layout point",
            DragHandleKind::EnemyPart => "part",
            DragHandleKind::PartPivot => "pivot of a part",
            DragHandleKind::EntryStart => "start of an entry",
            DragHandleKind::StepEnd => "end of a step",
            DragHandleKind::CurveControlPoint => "control point of a curve",
            DragHandleKind::ArcCentre => "radius of an arc",
            DragHandleKind::ArcEnd => "end of an arc",
        }
    }

    /// Creates the handles of `step`. `cursor` must be at the end of that step.
    pub(super) fn from_path_step(step: &Spanned<PathStep>, cursor: &PathCursor) -> Vec<Self> {
        let end_position = cursor.position;
        let property = |field| EditableProperty { owner_span: step.span, field_name: field };
        let local_to_field = Mat2::from_cols(cursor.transform_offset(Vec2::X), cursor.transform_offset(Vec2::Y));
        let create_end_handle = |field, initial_value, value_to_field| {
            Self::from_point(DragHandleKind::StepEnd, end_position, property(field), initial_value, value_to_field)
        };
        match &**step {
            PathStep::Line(x, y) => vec![create_end_handle(None, Vec2::new(**x, **y), local_to_field)],
            PathStep::To(x, y) => vec![create_end_handle(None, Vec2::new(**x, **y), cursor.flip.to_matrix())],
            PathStep::Curve(curve) => {
                let position = end_position + local_to_field * (curve.via.0 - curve.to.0);
                let control_point_handle = Self::from_point(
                    DragHandleKind::CurveControlPoint,
                    position,
                    property(Some("via")),
                    curve.via.0,
                    local_to_field,
                );
                vec![
                    create_end_handle(Some("to"), curve.to.0, local_to_field),
                    Self { line_anchor: Some(end_position), ..control_point_handle },
                ]
            }
            PathStep::Arc(arc) => {
                let degrees = *arc.degrees * cursor.flip.sign();
                let inward_direction = cursor.heading.perp() * degrees.signum();
                let centre = end_position + inward_direction * *arc.radius;
                let end_handle = Self {
                    kind: DragHandleKind::ArcEnd,
                    position: end_position,
                    property: property(Some("degrees")),
                    line_anchor: None,
                    constraint: DragConstraint::Angle { initial_value: *arc.degrees, centre, flip: cursor.flip },
                };
                let outward_direction = Rot2::degrees(-degrees) * inward_direction;
                let centre_handle = Self {
                    kind: DragHandleKind::ArcCentre,
                    position: centre,
                    property: property(Some("radius")),
                    line_anchor: Some(centre - outward_direction * *arc.radius),
                    constraint: DragConstraint::Radius { initial_value: *arc.radius, outward_direction },
                };
                vec![end_handle, centre_handle]
            }
            _ => Vec::new(),
        }
    }

    fn from_group(group: &Spanned<GroupDefinition>, formation: &Formation) -> Self {
        let position = formation.compute_layout_transform().translation;
        let property = EditableProperty { owner_span: group.span, field_name: Some("at") };
        Self::from_point(DragHandleKind::Group, position, property, formation.home_position, formation.flip.to_matrix())
    }
}

impl Game {
    /// Returns a handle at the centre of each group that has enemies, and then one at each joint that has a pivot.
    pub fn collect_group_handles(&self) -> Vec<DragHandle> {
        let groups = self.formations().iter_occupied(self.wave());
        let mut handles: Vec<_> = groups.map(|(group, formation)| DragHandle::from_group(group, formation)).collect();
        self.for_each_entity::<(Entity, &LocalPose)>(|(entity, local_pose)| {
            handles.extend((local_pose.pivot != Vec2::ZERO).then(|| self.find_joint_handle(entity)).flatten());
        });
        handles
    }

    /// Returns the placement of `part` in its parent's definition, and its span. Only a first link has one.
    fn find_part_definition(&self, part: Entity) -> Option<(&EnemyPlacement, Span)> {
        let world = self.world();
        let parent = world.get::<Enemy>(world.get::<AttachedTo>(part)?.0)?;
        self.pack().enemies[parent.kind].iter_possible_parts().nth(world.get::<Enemy>(part)?.part_index?)
    }

    /// Returns the handle for the `at` of `part`, which is at its pivot.
    fn find_joint_handle(&self, part: Entity) -> Option<DragHandle> {
        let (world, (definition, span)) = (self.world(), self.find_part_definition(part)?);
        let parent_transform = world.get::<Pose>(world.get::<AttachedTo>(part)?.0)?.to_affine();
        Some(DragHandle::from_point(
            DragHandleKind::EnemyPart,
            world.get::<Pose>(part)?.to_affine().transform_point2(definition.pivot.0),
            EditableProperty { owner_span: span, field_name: Some("at") },
            definition.at.0,
            parent_transform.matrix2,
        ))
    }

    /// Returns the handle for dragging `enemy`: its part offset, its `Points` position, or else its group's position.
    pub fn find_enemy_handle(&self, enemy: Entity) -> Option<DragHandle> {
        let world = self.world();
        if let Some((definition, span)) = self.find_part_definition(enemy) {
            if definition.pivot == Point::default() {
                return self.find_joint_handle(enemy);
            }
            // The joint has its own handle, so dragging the body moves it relative to the joint.
            let (pose, property) =
                (world.get::<Pose>(enemy)?, EditableProperty { owner_span: span, field_name: Some("pivot") });
            let value_to_field = -pose.to_affine().matrix2;
            return Some(DragHandle::from_point(
                DragHandleKind::PartPivot,
                pose.position,
                property,
                definition.pivot.0,
                value_to_field,
            ));
        }
        let member = world.get::<FormationMember>(enemy)?;
        let (group, formation) = (&self.wave().groups[member.group_index], self.formations().get_by_member(member));
        let FormationLayout::Points(points) = &*group.layout else {
            return Some(DragHandle::from_group(group, formation));
        };
        let definition = &points[member.slot_index];
        let property = EditableProperty { owner_span: definition.span, field_name: Some("at") };
        let position = formation.compute_slot_position(member.slot_index);
        Some(DragHandle::from_point(
            DragHandleKind::LayoutPoint,
            position,
            property,
            definition.at.0,
            formation.compute_layout_transform().matrix2,
        ))
    }
}
