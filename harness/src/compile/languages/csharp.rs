//! C#, by the compiler in the .NET SDK. `dotnet build` would need a project, and take seconds.

use std::path::{Path, PathBuf};

use super::Build;
use crate::compile::command::utf8;
use crate::compile::{BuildError, Result};

const DEBUG_FLAGS: &str = "-checked+ -debug:embedded -optimize- -define:DEBUG";
/// Those of a new console project.
const NAMESPACES: [&str; 6] =
    ["", ".Collections.Generic", ".IO", ".Linq", ".Threading", ".Threading.Tasks"];

pub fn build(build: &mut Build) -> Result<()> {
    let sdk = newest_sdk(build)?;
    let root = sdk.ancestors().nth(2).unwrap_or(&sdk);
    let packs = root.join("packs/Microsoft.NETCore.App.Ref");
    let version = newest_in(&packs).ok_or_else(no_sdk)?;
    let framework = newest_in(&packs.join(&version).join("ref")).ok_or_else(no_sdk)?;
    let libraries = fs_err::read_dir(packs.join(&version).join("ref").join(framework))?.flatten();
    let libraries =
        libraries.map(|entry| entry.path()).filter(|path| path.extension() == Some("dll".as_ref()));

    let usings = build.output.join("usings.cs");
    fs_err::write(
        &usings,
        NAMESPACES.map(|name| format!("global using System{name};\n")).concat(),
    )?;
    let mut arguments = format!("\"{}\"\n", utf8(&usings)?);
    for library in libraries {
        arguments += &format!("-reference:\"{}\"\n", utf8(&library)?);
    }
    let list = build.output.join("framework.rsp");
    fs_err::write(&list, arguments)?;
    let first_release = version.split('.').next().unwrap_or_default().to_owned() + ".0.0";
    let framework = serde_json::json!({"name": "Microsoft.NETCore.App", "version": first_release});
    let settings = serde_json::json!({"runtimeOptions": {"framework": framework}});
    fs_err::write(build.output.join("program.runtimeconfig.json"), settings.to_string())?;

    build.values.set_paths("csc", &[sdk.join("Roslyn/bincore/csc.dll")])?;
    build.values.set_paths("framework", &[list])?;
    build.artifact.read_in_place.extend(["host", "shared"].map(|name| root.join(name)));
    build.uses.consulted.extend([root.join("sdk"), packs]);
    build.uses.is_complete = true;
    build.command(Some(DEBUG_FLAGS))?.map_or(Ok(()), |command| build.compile(command))
}

fn newest_sdk(build: &Build) -> Result<PathBuf> {
    let ask = build.toolchain.command(vec![build.words().swap_remove(0), "--list-sdks".into()])?;
    // Each line is like `10.0.100 [/usr/lib/dotnet/sdk]`, and the newest is last.
    let listed = build.builder.run_tool(ask, build.output)?.stdout;
    let last =
        listed.lines().next_back().and_then(|line| line.trim().strip_suffix(']')?.split_once(" ["));
    last.map(|(version, folder)| Path::new(folder).join(version)).ok_or_else(no_sdk)
}

fn newest_in(folder: &Path) -> Option<String> {
    let names = folder
        .read_dir()
        .ok()?
        .flatten()
        .map(|entry| entry.file_name().to_string_lossy().into_owned());
    names.max_by(|a, b| alphanumeric_sort::compare_str(a, b))
}

fn no_sdk() -> BuildError {
    BuildError::NoTool {
        fault: "this dotnet has no SDK".into(),
        cure: "install the .NET SDK, 6 or later".into(),
    }
}
