//! Tests of the `ui` module.

mod menus;
