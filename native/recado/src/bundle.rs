//! The application, built into the program.

use recado_up::Bundle;

pub static BUNDLE: Bundle = include!(concat!(env!("OUT_DIR"), "/bundle.rs"));

#[cfg(test)]
mod tests {
    use super::BUNDLE;

    /// The components with an import whose name holds any of these words.
    fn importers(words: &[&str]) -> Vec<&'static str> {
        let imports_any = |bytes: &[u8]| {
            let imports = recado_host::import_names(bytes).unwrap();
            imports.iter().any(|import| words.iter().any(|word| import.contains(word)))
        };
        let files = BUNDLE.files.iter().filter(|file| imports_any(file.bytes));
        files.map(|file| file.path.rsplit('/').next().unwrap()).collect()
    }

    #[test]
    fn only_the_store_imports_a_database() {
        assert_eq!(importers(&["sqlite", "postgres", "mysql", "redis"]), ["store.wasm"]);
    }

    #[test]
    fn the_store_cannot_make_http_requests() {
        let callers = importers(&["wasi:http/client", "wasi:http/outgoing-handler"]);
        assert!(callers.contains(&"tools.wasm") && !callers.contains(&"store.wasm"), "{callers:?}");
    }

    #[test]
    fn postgres_is_granted_only_with_the_store_and_http_only_to_its_callers() {
        let callers = importers(&["wasi:http/client", "wasi:http/outgoing-handler"]);
        assert!(!BUNDLE.manifest.contains("\"*://"), "a grant must name its scheme");
        for block in BUNDLE.manifest.split("\n[component.").skip(1) {
            let file = format!("{}.wasm", block.split(']').next().unwrap());
            assert_eq!(block.contains("\"postgres://"), block.contains("store.wasm"), "{file}");
            let may_call = block.contains("\"http://") || block.contains("\"https://");
            assert!(!may_call || callers.contains(&file.as_str()), "{file}");
        }
    }

    #[test]
    fn every_component_is_in_the_manifest() {
        assert!(!BUNDLE.files.is_empty());
        for path in BUNDLE.files.iter().map(|file| file.path) {
            assert!(BUNDLE.manifest.contains(&format!("\"{path}\"")), "{path}");
        }
    }
}
