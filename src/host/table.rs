//! The hosts, in bounded memory: a broad crawl meets millions, most of them once.

use hashbrown::HashTable;

use super::Host;
use crate::model::hash;

/// Past this many hosts, each new one takes the place of another: healthy ones go before troubled ones, and of those
/// the quarter that has been unused for longest. One with a request in flight, a running pause or an open breaker never
/// goes, so the table can outgrow this.
const CAPACITY: usize = 50_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct HostId(u32);

#[derive(Debug)]
pub(crate) struct Entry {
    pub(crate) name: String,
    hash: u64,
    /// Which of the policy's overrides it has.
    pub(crate) rules: u32,
    pub(crate) host: Host,
}

#[derive(Debug, Default)]
pub(crate) struct Table {
    index: HashTable<u32>,
    /// Boxed, since a list of them would double and move, and wasm never gives back the memory that it moved from.
    #[expect(clippy::vec_box, reason = "see above")]
    entries: Vec<Box<Entry>>,
    /// The next to go, each with its worth when it was listed. They are in the order in which they lie in memory.
    unwanted: Vec<(u64, u32)>,
    /// How many of that list proved to be worth more by the time their turn came.
    spared: usize,
    /// The size that it has had to grow to, where that is over `CAPACITY`.
    room: usize,
}

/// The higher, the later it is forgotten. `None` if it must not be.
fn worth(host: &Host, now: f64) -> Option<u64> {
    (!host.is_holding(now)).then(|| u64::from(host.has_trouble()) << 63 | host.touched as u64)
}

impl Table {
    pub(crate) fn len(&self) -> usize {
        self.entries.len()
    }

    #[inline]
    pub(crate) fn find(&self, name: &str, hash: u64) -> Option<HostId> {
        self.index.find(hash, |&id| self.entries[id as usize].name == name).copied().map(HostId)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Entry> {
        self.entries.iter().map(|entry| &**entry)
    }

    /// Adds a host that is not in the table.
    pub(crate) fn insert(&mut self, name: &str, hash: u64, rules: u32, now: f64) -> HostId {
        let id = self.vacate(now).unwrap_or_else(|| {
            self.entries.push(Box::new(Entry { name: String::new(), hash, rules, host: Host::default() }));
            self.entries.len() as u32 - 1
        });
        let entry = &mut self.entries[id as usize];
        entry.name.push_str(name);
        (entry.hash, entry.rules, entry.host.touched) = (hash, rules, now);
        self.index.insert_unique(hash, id, |&id| self.entries[id as usize].hash);
        HostId(id)
    }

    /// Adds one without forgetting `kept` for it.
    pub(crate) fn insert_beside(&mut self, kept: HostId, name: &str, hash: u64, rules: u32, now: f64) -> HostId {
        self[kept].host.in_flight += 1;
        let id = self.insert(name, hash, rules, now);
        self[kept].host.in_flight -= 1;
        id
    }

    /// Two different hosts.
    pub(crate) fn pair(&mut self, first: HostId, second: HostId) -> [&mut Host; 2] {
        let (low, high) = self.entries.split_at_mut(first.0.max(second.0) as usize);
        let (low, high) = (&mut low[first.0.min(second.0) as usize].host, &mut high[0].host);
        if first.0 < second.0 { [low, high] } else { [high, low] }
    }

    /// Frees the slot of an attempt that has ended, on its host and in its group.
    pub(crate) fn release(&mut self, id: HostId, identity: Option<&str>) {
        let group = self[id].host.group.as_deref().and_then(|name| self.find(name, hash::text(name)));
        for id in std::iter::once(id).chain(group) {
            self[id].host.release(identity);
        }
    }

    /// Forgets a host if the table is full, and gives its blank entry.
    fn vacate(&mut self, now: f64) -> Option<u32> {
        while self.len() >= self.room.max(CAPACITY) {
            let Some((listed, id)) = self.unwanted.pop() else {
                self.list_unwanted(now);
                continue;
            };
            let entry = &mut self.entries[id as usize];
            if worth(&entry.host, now).is_none_or(|worth| worth > listed) {
                self.spared += 1;
                continue;
            }
            if let Ok(found) = self.index.find_entry(entry.hash, |&each| each == id) {
                found.remove();
            }
            entry.name.clear();
            entry.host = Host::default();
            return Some(id);
        }
        None
    }

    /// Reading all of each host is slow, so it goes by the last use alone, unless that has just proved a poor guide.
    #[cold]
    fn list_unwanted(&mut self, now: f64) {
        let quarter = self.len() / 4;
        let hosts = self.entries.iter().map(|entry| &entry.host);
        let worths: Vec<u64> = if std::mem::take(&mut self.spared) > quarter / 2 {
            hosts.map(|host| worth(host, now).unwrap_or(u64::MAX)).collect()
        } else {
            hosts.map(|host| host.touched as u64).collect()
        };
        match *worths.clone().select_nth_unstable(quarter).1 {
            u64::MAX => self.room = self.len() + quarter,
            most => self.unwanted.extend(worths.into_iter().zip(0..).filter(|&(worth, _)| worth <= most)),
        }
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
