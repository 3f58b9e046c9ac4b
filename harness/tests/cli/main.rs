//! Tests through the real binary, with real programs.

mod building;
mod cases;
mod checking;
mod cleanup;
mod configuration;
mod environment;
mod folder;
mod importing;
mod interaction;
mod listening;
mod practice;
mod released;
mod reports;
mod repository;
mod running;
mod sandbox;
mod sources;
mod staleness;
mod stress;
mod watching;
