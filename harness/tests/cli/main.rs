//! Tests through the real binary, with real programs.

#[cfg(unix)]
mod building;
mod bundling;
mod cases;
mod checking;
#[cfg(unix)]
mod cleanup;
mod configuration;
mod describing;
#[cfg(unix)]
mod environment;
mod everywhere;
mod files;
mod folder;
#[cfg(all(target_os = "linux", not(feature = "portable")))]
mod forking;
mod generating;
mod graders;
mod heuristics;
mod importing;
mod importing_recipes;
mod importing_scores;
mod interaction;
#[cfg(unix)]
mod languages;
mod listening;
mod passes;
#[cfg(unix)]
mod practice;
mod released;
mod reports;
#[cfg(unix)]
mod repository;
#[cfg(unix)]
mod running;
#[cfg(all(target_os = "linux", not(feature = "portable")))]
mod sandbox;
mod scores;
#[cfg(unix)]
mod shortcuts;
#[cfg(unix)]
mod sources;
#[cfg(unix)]
mod staleness;
mod standings;
mod strength;
mod stress;
mod watching;
