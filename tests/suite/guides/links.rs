//! The way through the manual.

use std::path::{Path, PathBuf};

use super::*;

fn pages_in(folder: &str) -> impl Iterator<Item = PathBuf> {
    let files = repo_root().join(folder).read_dir().unwrap().map(|entry| entry.unwrap().path());
    files.filter(|file| file.extension().is_some_and(|extension| extension == "md"))
}

/// Without its blocks of code.
fn prose(page: &Path) -> String {
    std::fs::read_to_string(page).unwrap().split("```").step_by(2).collect()
}

/// The file and the anchor of each link within the repository.
fn links(page: &Path) -> Vec<(PathBuf, String)> {
    let text: String = prose(page).split('`').step_by(2).collect();
    let targets = text.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
    let local = targets.filter(|target| !target.contains("://"));
    let parts = local.map(|target| target.split_once('#').unwrap_or((target, "")));
    let file = |name: &str| if name.is_empty() { page.to_owned() } else { page.with_file_name(name) };
    parts.map(|(name, anchor)| (file(name), anchor.to_owned())).collect()
}

/// As GitHub makes them.
fn anchors(page: &Path) -> Vec<String> {
    let anchor = |heading: &str| {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.replace(|letter: char| !letter.is_alphanumeric() && !matches!(letter, '-' | '_'), "")
    };
    prose(page).lines().filter(|line| line.starts_with('#')).map(anchor).collect()
}

#[test]
fn every_link_of_the_manual_leads_somewhere() {
    let mut broken = Vec::new();
    for page in ["", "docs", "docs/guides"].into_iter().flat_map(pages_in) {
        for (file, anchor) in links(&page) {
            if !file.exists() || !anchor.is_empty() && !anchors(&file).contains(&anchor) {
                broken.push(format!("{} -> {}#{anchor}", page.display(), file.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{}", broken.join("\n"));
}

#[test]
fn the_index_lists_every_page() {
    let index = repo_root().join("docs/README.md");
    let listed = Vec::from_iter(links(&index).into_iter().map(|(file, _)| file));
    let pages = ["docs", "docs/guides"].into_iter().flat_map(pages_in);
    let missing = Vec::from_iter(pages.filter(|page| *page != index && !listed.contains(page)));
    assert!(missing.is_empty(), "{missing:?}");
}
