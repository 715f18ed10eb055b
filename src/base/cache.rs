//! Results kept between runs. A missing, corrupt or unwritable entry only costs time.

use std::io::Write;
use std::path::PathBuf;
use std::time::SystemTime;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::base::value::digest;

const MAX_BYTES: u64 = 100 << 20;
const MAX_ENTRIES: usize = 5000;

/// The default keeps nothing.
#[derive(Debug, Clone, Default)]
pub struct Cache(Option<PathBuf>);

impl Cache {
    pub fn of_user() -> Self {
        let folder = |name: &str| std::env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
        let home = folder("XDG_CACHE_HOME")
            .or_else(|| folder("LOCALAPPDATA"))
            .or_else(|| Some(folder("HOME")?.join(".cache")));
        Self(home.map(|home| home.join("chartgate")))
    }

    /// `key` has to spell out everything that the result depends on, besides chartgate's own code.
    fn entry(&self, key: &str) -> Option<(PathBuf, String)> {
        let name = digest([env!("CHARTGATE_BUILD"), key]);
        Some((self.0.as_ref()?.join(&name), name))
    }

    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        let (path, name) = self.entry(key)?;
        let text = std::fs::read_to_string(&path).ok()?;
        let (_, json) = text.split_once('\n').filter(|(checksum, json)| *checksum == digest([&name, *json]))?;
        // The entries that were used last are the last to go.
        std::fs::File::options().append(true).open(&path).and_then(|file| file.set_modified(SystemTime::now())).ok();
        serde_json::from_str(json).ok()
    }

    pub fn put(&self, key: &str, value: &impl Serialize) -> Option<()> {
        let (path, name) = self.entry(key)?;
        let json = serde_json::to_string(value).ok()?;
        std::fs::create_dir_all(path.parent()?).ok()?;
        let mut file = tempfile::NamedTempFile::new_in(path.parent()?).ok()?;
        write!(file, "{}\n{json}", digest([&name, &json])).ok()?;
        file.persist(path).ok().map(drop)
    }

    pub fn trim(&self) -> Option<()> {
        let entries = std::fs::read_dir(self.0.as_ref()?).ok()?.flatten().filter_map(|entry| {
            let name = entry.file_name().into_string().ok()?;
            let is_ours =
                name.starts_with(".tmp") || (name.len() == 64 && name.bytes().all(|byte| byte.is_ascii_hexdigit()));
            let file = entry.metadata().ok().filter(|_| is_ours)?;
            Some((std::cmp::Reverse(file.modified().ok()?), file.len(), entry.path()))
        });
        let mut total = 0;
        for (position, (_, length, path)) in itertools::sorted(entries).enumerate() {
            total += length;
            if total > MAX_BYTES || position >= MAX_ENTRIES {
                std::fs::remove_file(path).ok();
            }
        }
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_changed_entry_is_a_miss_and_old_entries_go() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache(Some(folder.path().to_owned()));
        cache.put("key", &41);
        assert_eq!(cache.get("key"), Some(41));
        let path = cache.entry("key").unwrap().0;
        std::fs::write(&path, std::fs::read_to_string(&path).unwrap().replace("\n41", "\n42")).unwrap();
        assert_eq!(cache.get::<i32>("key"), None);

        let large = std::fs::File::create(&path).unwrap();
        large.set_len(MAX_BYTES).unwrap();
        large.set_modified(SystemTime::UNIX_EPOCH).unwrap();
        cache.put("new", &1);
        cache.trim();
        assert_eq!((path.exists(), cache.get("new")), (false, Some(1)));
    }
}
