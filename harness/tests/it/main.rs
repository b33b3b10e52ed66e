//! Tests that use the `judge` binary as a user does.

mod batch;
mod browser;
mod cache;
mod checkers;
mod class;
mod commands;
mod compare;
mod compatibility;
mod debug;
mod interactive;
mod kattis;
mod languages;
mod limits;
mod loose;
mod page;
mod polygon;
mod puzzles;
mod reports;
mod sandbox;
mod shards;
mod stress;
mod support;
mod verify;
mod views;
mod watch;
