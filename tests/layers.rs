//! Each folder of `src/` imports only those before it.

use regex::Regex;

const LAYERS: [&str; 12] =
    ["base", "kube", "chart", "program", "render", "explore", "gitops", "contract", "rules", "report", "app", "cli"];

#[test]
fn no_folder_imports_a_later_one() {
    let (import, source) =
        (Regex::new(r"crate::\{?(\w+)").unwrap(), std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("src"));
    let mut wrong = Vec::new();
    for folder in source
        .read_dir()
        .unwrap()
        .map(Result::unwrap)
        .filter(|entry| entry.path().is_dir() && entry.file_name() != "tests")
    {
        let level = LAYERS.iter().position(|layer| folder.file_name() == *layer).expect("each folder has its place");
        for file in walkdir::WalkDir::new(folder.path())
            .into_iter()
            .map(Result::unwrap)
            .filter(|file| file.path().extension().is_some_and(|end| end == "rs"))
        {
            let text = std::fs::read_to_string(file.path()).unwrap();
            let later = import.captures_iter(&text).filter(|found| LAYERS[level + 1..].contains(&&found[1]));
            wrong.extend(later.map(|found| format!("{}: {}", file.path().display(), &found[0])));
        }
    }
    assert_eq!(wrong, [""; 0]);
}
