//! Headless system tests: the real plugins and the real pack files, with no window, GPU or audio device.

mod audio;
mod cli;
mod collision;
mod editor;
mod game;
mod geometry;
mod input;
mod pack;
mod persistence;
mod rendering;
mod replay;
mod screens;
mod support;
mod ui;
