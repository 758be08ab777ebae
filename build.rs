//! Gives the library a fingerprint of all that decides the meaning of its shared memory.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::process::Command;
use std::{env, fs};

/// The structs in shared memory are defined in these folders, and hold only plain numbers.
const SOURCES: [&str; 2] = ["src/shmem", "crates/core/src"];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut hasher = DefaultHasher::new();
    // Rust does not fix a struct's layout, so another compiler makes another build.
    let compiler = Command::new(env::var("RUSTC")?).arg("-vV").output()?;
    (compiler.stdout, env::var("CARGO_ENCODED_RUSTFLAGS")?).hash(&mut hasher);
    for root in SOURCES {
        println!("cargo::rerun-if-changed={root}");
        for entry in walkdir::WalkDir::new(root).sort_by_file_name() {
            let entry = entry?;
            if entry.file_type().is_file() {
                fs::read(entry.path())?.hash(&mut hasher);
            }
        }
    }
    println!("cargo::rustc-env=SNOWID_FINGERPRINT={}", hasher.finish());
    Ok(())
}
