//! Values under small numbers, which cost four bytes to refer to: a frontier has millions.

use hashbrown::HashTable;

/// It grows a block at a time. One list would double and move, and wasm never gives back the memory that it moved from.
const BLOCK: u32 = 1024;

#[derive(Debug)]
pub(super) struct Slab<T> {
    blocks: Vec<Vec<Option<T>>>,
    places: u32,
    free: Vec<u32>,
}

impl<T> Default for Slab<T> {
    fn default() -> Self {
        Self { blocks: Vec::new(), places: 0, free: Vec::new() }
    }
}

impl<T> Slab<T> {
    pub(super) fn insert(&mut self, item: T) -> u32 {
        if let Some(index) = self.free.pop() {
            self.blocks[(index / BLOCK) as usize][(index % BLOCK) as usize] = Some(item);
            return index;
        }
        if self.places.is_multiple_of(BLOCK) {
            // Most queues never fill their first block.
            self.blocks.push(Vec::with_capacity(self.places.min(BLOCK) as usize));
        }
        self.blocks[(self.places / BLOCK) as usize].push(Some(item));
        self.places += 1;
        self.places - 1
    }

    fn place(&mut self, index: u32) -> Option<&mut Option<T>> {
        self.blocks.get_mut((index / BLOCK) as usize)?.get_mut((index % BLOCK) as usize)
    }

    pub(super) fn remove(&mut self, index: u32) -> Option<T> {
        let item = self.place(index)?.take()?;
        self.free.push(index);
        Some(item)
    }

    pub(super) fn get(&self, index: u32) -> Option<&T> {
        self.blocks.get((index / BLOCK) as usize)?.get((index % BLOCK) as usize)?.as_ref()
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (u32, &T)> {
        (0..).zip(self.blocks.iter().flatten()).filter_map(|(index, item)| Some((index, item.as_ref()?)))
    }
}

impl<T> std::ops::Index<u32> for Slab<T> {
    type Output = T;

    fn index(&self, index: u32) -> &T {
        self.get(index).expect("a number is used only while its value is there")
    }
}

impl<T> std::ops::IndexMut<u32> for Slab<T> {
    fn index_mut(&mut self, index: u32) -> &mut T {
        self.place(index).and_then(Option::as_mut).expect("a number is used only while its value is there")
    }
}

/// A slab whose values are also found by a 64-bit hash. Two hosts with one hash would only share a line: each job is
/// still admitted under its own name.
#[derive(Debug)]
pub(super) struct Keyed<T> {
    keys: HashTable<(u64, u32)>,
    pub(super) items: Slab<T>,
}

impl<T> Default for Keyed<T> {
    fn default() -> Self {
        Self { keys: HashTable::new(), items: Slab::default() }
    }
}

fn find(keys: &HashTable<(u64, u32)>, key: u64) -> Option<u32> {
    keys.find(key, |&(each, _)| each == key).map(|&(_, index)| index)
}

fn note(keys: &mut HashTable<(u64, u32)>, key: u64, index: u32) {
    keys.insert_unique(key, (key, index), |&(each, _)| each);
}

fn take(keys: &mut HashTable<(u64, u32)>, key: u64) -> Option<u32> {
    Some(keys.find_entry(key, |&(each, _)| each == key).ok()?.remove().0.1)
}

impl<T> Keyed<T> {
    pub(super) fn len(&self) -> usize {
        self.keys.len()
    }

    pub(super) fn find(&self, key: u64) -> Option<u32> {
        find(&self.keys, key)
    }

    pub(super) fn get(&self, key: u64) -> Option<&T> {
        self.items.get(self.find(key)?)
    }

    pub(super) fn get_mut(&mut self, key: u64) -> Option<&mut T> {
        self.find(key).map(|index| &mut self.items[index])
    }

    pub(super) fn find_or_insert(&mut self, key: u64, new: impl FnOnce() -> T) -> u32 {
        self.find(key).unwrap_or_else(|| {
            let index = self.items.insert(new());
            note(&mut self.keys, key, index);
            index
        })
    }

    pub(super) fn or_default(&mut self, key: u64) -> &mut T
    where
        T: Default,
    {
        let index = self.find_or_insert(key, T::default);
        &mut self.items[index]
    }

    pub(super) fn remove(&mut self, key: u64) -> Option<T> {
        self.items.remove(take(&mut self.keys, key)?)
    }
}

/// Numbers in the order of two keys. Timers and ready lines share the one type, which keeps the wasm small.
pub(super) type Ordered = std::collections::BTreeSet<(u64, u64, u32)>;
