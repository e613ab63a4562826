//! The hosts, in bounded memory: a broad crawl meets millions, most of them once.

use hashbrown::HashTable;

use super::Host;

/// Past this many hosts, a quarter are forgotten: healthy ones before troubled ones, the longest unused first.
/// One with a request in flight, a running pause or an open breaker never is, so the table can outgrow this.
const CAPACITY: usize = 50_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct HostId(u32);

#[derive(Debug)]
pub(crate) struct Entry {
    /// Empty in a vacant entry.
    pub(crate) name: String,
    hash: u64,
    /// Which of the policy's overrides it has.
    pub(crate) rules: u32,
    pub(crate) host: Host,
}

#[derive(Debug, Default)]
pub(crate) struct Table {
    index: HashTable<u32>,
    entries: Vec<Entry>,
    vacant: Vec<u32>,
    /// The size at which to look again, where that is over `CAPACITY`.
    next_sweep: usize,
}

impl Table {
    pub(crate) fn len(&self) -> usize {
        self.index.len()
    }

    pub(crate) fn find(&self, name: &str, hash: u64) -> Option<HostId> {
        self.index.find(hash, |&id| self.entries[id as usize].name == name).copied().map(HostId)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(|entry| !entry.name.is_empty())
    }

    /// Adds a host that is not in the table.
    pub(crate) fn insert(&mut self, name: &str, hash: u64, rules: u32, now: f64) -> HostId {
        if self.len() >= self.next_sweep.max(CAPACITY) {
            self.sweep(now);
        }
        let id = self.vacant.pop().unwrap_or_else(|| {
            if self.entries.is_empty() {
                self.entries.reserve_exact(1);
            }
            self.entries.push(Entry { name: String::new(), hash, rules, host: Host::default() });
            self.entries.len() as u32 - 1
        });
        let entry = &mut self.entries[id as usize];
        entry.name.push_str(name);
        (entry.hash, entry.rules, entry.host.touched) = (hash, rules, now);
        self.index.insert_unique(hash, id, |&id| self.entries[id as usize].hash);
        HostId(id)
    }

    #[cold]
    fn sweep(&mut self, now: f64) {
        let at_rest =
            (0..).zip(&self.entries).filter(|(_, entry)| !entry.name.is_empty() && !entry.host.is_holding(now));
        let worth = |host: &Host| u64::from(host.has_trouble()) << 63 | host.touched as u64;
        let mut candidates: Vec<(u64, u32)> = at_rest.map(|(id, entry)| (worth(&entry.host), id)).collect();
        let excess = self.len() - CAPACITY * 3 / 4;
        if candidates.len() > excess {
            candidates.select_nth_unstable(excess);
            candidates.truncate(excess);
        }
        for (_, id) in candidates {
            let entry = &mut self.entries[id as usize];
            if let Ok(found) = self.index.find_entry(entry.hash, |&each| each == id) {
                found.remove();
            }
            entry.name.clear();
            entry.host = Host::default();
            self.vacant.push(id);
        }
        self.next_sweep = self.len() + self.len() / 4;
    }
}

impl std::ops::Index<HostId> for Table {
    type Output = Entry;

    fn index(&self, id: HostId) -> &Entry {
        &self.entries[id.0 as usize]
    }
}

impl std::ops::IndexMut<HostId> for Table {
    fn index_mut(&mut self, id: HostId) -> &mut Entry {
        &mut self.entries[id.0 as usize]
    }
}
