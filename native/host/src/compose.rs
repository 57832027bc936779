//! Plugs a component's dependencies into it, as Spin does before compiling.

use anyhow::{Context, Result, ensure};
use wac_graph::types::{Package, Types};
use wac_graph::{CompositionGraph, EncodeOptions};

/// Each dependency is the WIT package that it provides, and its bytes. Other imports are left to the host.
pub fn compose(source: &[u8], dependencies: &[(&str, &[u8])]) -> Result<Vec<u8>> {
    if dependencies.is_empty() {
        return Ok(source.to_vec());
    }
    let mut graph = CompositionGraph::new();
    let package = Package::from_bytes("root:component", None, source, graph.types_mut())?;
    let world = graph.types()[package.ty()].clone();
    let package = graph.register_package(package)?;
    let root = graph.instantiate(package);
    for &(name, bytes) in dependencies {
        let package = Package::from_bytes(name, None, bytes, graph.types_mut())?;
        let package = graph.register_package(package)?;
        let dependency = graph.instantiate(package);
        let prefix = format!("{name}/");
        let mut imports = world.imports.keys().filter(|import| import.starts_with(&prefix)).peekable();
        ensure!(imports.peek().is_some(), "dependency {name} matches no import");
        for import in imports {
            let export = graph.alias_instance_export(dependency, import)?;
            graph.set_instantiation_argument(root, import, export).with_context(|| format!("import {import}"))?;
        }
    }
    for name in world.exports.keys() {
        let export = graph.alias_instance_export(root, name)?;
        graph.export(export, name)?;
    }
    // Compiling validates it.
    Ok(graph.encode(EncodeOptions { validate: false, ..EncodeOptions::default() })?)
}

/// The interfaces that a component imports, such as `spin:sqlite/sqlite@3.1.0`.
pub fn import_names(component: &[u8]) -> Result<Vec<String>> {
    let mut types = Types::default();
    let package = Package::from_bytes("root:component", None, component, &mut types)?;
    Ok(types[package.ty()].imports.keys().cloned().collect())
}
