//! Tells public addresses from the rest, so that a URL typed by a stranger cannot reach the network it is fetched from.

use std::fmt;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

/// Why an address is not on the public internet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum NotPublic {
    /// This machine.
    Loopback,
    /// "This network" or "any address", which most systems take for this machine.
    Unspecified,
    /// A private network, or a carrier's.
    Private,
    /// The local link, where clouds keep their metadata services.
    LinkLocal,
    /// A multicast group.
    Multicast,
    /// Set aside for documentation, tests, protocols or the future.
    Reserved,
    /// It looks public, but within one cloud it leads to that cloud's own services.
    Platform,
}

impl NotPublic {
    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::Loopback => "a loopback address",
            Self::Unspecified => "an unspecified address",
            Self::Private => "a private address",
            Self::LinkLocal => "a link-local address",
            Self::Multicast => "a multicast address",
            Self::Reserved => "a reserved address",
            Self::Platform => "a cloud platform's own address",
        }
    }
}

impl fmt::Display for NotPublic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

impl std::error::Error for NotPublic {}

/// IANA's special-purpose registries, with multicast and the clouds' own addresses added. The first range that holds
/// an address counts; `None` is public.
const RANGES: &[(Option<NotPublic>, &str)] = &[
    (None, "192.0.0.9 192.0.0.10 2001:1::1 2001:1::2 2001:1::3 2001:3::/32 2001:4:112::/48 2001:20::/28 2001:30::/28"),
    (Some(NotPublic::Loopback), "127.0.0.0/8 ::1"),
    (Some(NotPublic::Unspecified), "0.0.0.0/8 ::"),
    (
        Some(NotPublic::Private),
        "10.0.0.0/8 100.64.0.0/10 172.16.0.0/12 192.168.0.0/16 fc00::/7 fec0::/10 64:ff9b:1::/48",
    ),
    (Some(NotPublic::LinkLocal), "169.254.0.0/16 fe80::/10"),
    (Some(NotPublic::Multicast), "224.0.0.0/4 ff00::/8"),
    (
        Some(NotPublic::Reserved),
        "192.0.0.0/24 192.0.2.0/24 192.88.99.0/24 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24",
    ),
    (Some(NotPublic::Reserved), "240.0.0.0/4 2001::/23 2001:db8::/32 3fff::/20"),
    // Azure's host agent, and IBM Cloud's service networks. Other clouds keep theirs within the ranges above.
    (Some(NotPublic::Platform), "168.63.129.16 161.26.0.0/16 166.8.0.0/14"),
    // Of IPv6, only this eighth has been handed out.
    (None, "0.0.0.0/0 2000::/3"),
];

/// Checks that an address is public, or within one of the `allow` ranges (CIDR, or a single address).
///
/// Check the address that you dial, not the URL's host: a name can resolve to anything, and differently each time.
/// An IPv6 address that leads to an IPv4 one (mapped, NAT64 or 6to4) is judged by where it leads.
/// An entry of `allow` that is no range allows nothing.
///
/// ```
/// use forbear::{NotPublic, check_address};
///
/// let address = "10.1.2.3".parse()?;
/// assert_eq!(check_address(address, &["10.2.0.0/16"]), Err(NotPublic::Private));
/// assert_eq!(check_address(address, &["10.1.0.0/16"]), Ok(()));
/// # Ok::<(), std::net::AddrParseError>(())
/// ```
pub fn check_address(address: IpAddr, allow: &[impl AsRef<str>]) -> Result<(), NotPublic> {
    if allow.iter().any(|range| holds(range.as_ref(), address) || holds(range.as_ref(), address.to_canonical())) {
        return Ok(());
    }
    let address = match address {
        IpAddr::V6(v6) => embedded(v6).map_or(address, IpAddr::V4),
        IpAddr::V4(_) => address,
    };
    match RANGES.iter().find(|(_, ranges)| ranges.split(' ').any(|range| holds(range, address))) {
        Some((verdict, _)) => verdict.map_or(Ok(()), Err),
        None => Err(NotPublic::Reserved),
    }
}

/// Whether a text is a CIDR range or a single address.
pub(crate) fn is_range(text: &str) -> bool {
    parse_range(text).is_some()
}

fn embedded(address: Ipv6Addr) -> Option<Ipv4Addr> {
    match address.segments() {
        [0, 0, 0, 0, 0, 0xffff, high, low] | [0x64, 0xff9b, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => {
            Some(Ipv4Addr::from_bits(u32::from(high) << 16 | u32::from(low)))
        }
        _ => None,
    }
}

fn holds(range: &str, address: IpAddr) -> bool {
    parse_range(range).is_some_and(|(base, length)| match (base, address) {
        (IpAddr::V4(base), IpAddr::V4(address)) => (base.to_bits() ^ address.to_bits()).leading_zeros() >= length,
        (IpAddr::V6(base), IpAddr::V6(address)) => (base.to_bits() ^ address.to_bits()).leading_zeros() >= length,
        _ => false,
    })
}

/// A range's first address and the length of its prefix.
fn parse_range(text: &str) -> Option<(IpAddr, u32)> {
    let (base, length) = text.split_once('/').map_or((text, None), |(base, length)| (base, Some(length)));
    let base: IpAddr = base.parse().ok()?;
    let bits = if base.is_ipv4() { 32 } else { 128 };
    let length = length.map_or(Some(bits), |digits| digits.parse().ok().filter(|_| !digits.starts_with('+')))?;
    (length <= bits).then_some((base, length))
}

#[cfg(test)]
mod tests {
    use super::NotPublic::*;
    use super::*;

    #[track_caller]
    fn assert_all(addresses: &str, allow: &[&str], expected: Result<(), NotPublic>) {
        for address in addresses.split_whitespace() {
            assert_eq!(check_address(address.parse().unwrap(), allow), expected, "{address}");
        }
    }

    #[test]
    fn each_range_is_refused_to_its_edges() {
        assert_all("127.0.0.0 127.255.255.255 ::1", &[], Err(Loopback));
        assert_all("0.0.0.0 0.255.255.255 ::", &[], Err(Unspecified));
        assert_all("10.0.0.0 10.255.255.255 100.64.0.0 100.127.255.255 172.16.0.0 172.31.255.255", &[], Err(Private));
        assert_all("192.168.0.0 192.168.255.255 fc00:: fdff::1 fec0::1 64:ff9b:1::808:808", &[], Err(Private));
        assert_all("169.254.0.0 169.254.255.255 fe80::1 febf::1", &[], Err(LinkLocal));
        assert_all("224.0.0.0 239.255.255.255 ff02::1", &[], Err(Multicast));
        assert_all("192.0.0.8 192.0.0.11 192.0.2.1 192.88.99.1 198.18.0.0 198.19.255.255", &[], Err(Reserved));
        assert_all("198.51.100.1 203.0.113.255 240.0.0.0 255.255.255.255", &[], Err(Reserved));
        assert_all(
            "100::1 100:0:0:1::1 2001::1 2001:1::4 2001:1ff::1 2001:db8::1 3fff:fff::1 5f00::1",
            &[],
            Err(Reserved),
        );
    }

    #[test]
    fn each_row_of_the_registries_is_judged_as_it_is_marked() {
        let local = "0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24 192.0.0.0/29
            192.0.0.8 192.0.0.170 192.0.0.171 192.0.2.0/24 192.88.99.2 192.168.0.0/16 198.18.0.0/15 198.51.100.0/24
            203.0.113.0/24 240.0.0.0/4 255.255.255.255 ::1 :: 64:ff9b:1::/48 100::/64 100:0:0:1::/64 2001::/23 2001:2::/48
            2001:10::/28 2001:db8::/32 3fff::/20 5f00::/16 fc00::/7 fe80::/10";
        let global =
            "192.0.0.9 192.0.0.10 192.31.196.0/24 192.52.193.0/24 192.175.48.0/24 2001:1::1 2001:1::2 2001:1::3
            2001:3::/32 2001:4:112::/48 2001:20::/28 2001:30::/28 2620:4f:8000::/48";
        for (rows, is_public) in [(local, false), (global, true)] {
            for row in rows.split_whitespace() {
                let (first, length) = parse_range(row).unwrap();
                let last: IpAddr = match first {
                    IpAddr::V4(v4) => (v4 | Ipv4Addr::from_bits(u32::MAX.unbounded_shr(length))).into(),
                    IpAddr::V6(v6) => (v6 | Ipv6Addr::from_bits(u128::MAX.unbounded_shr(length))).into(),
                };
                assert_eq!([first, last].map(|each| check_address(each, &[""]).is_ok()), [is_public; 2], "{row}");
            }
        }
    }

    #[test]
    fn the_clouds_own_addresses_are_refused() {
        assert_all("168.63.129.16 ::ffff:168.63.129.16 64:ff9b::a83f:8110", &[], Err(Platform));
        assert_all("161.26.0.0 161.26.255.255 166.8.0.0 166.11.255.255", &[], Err(Platform));
        assert_all("168.63.129.15 168.63.129.17 161.27.0.0 166.12.0.0", &[], Ok(()));
        assert_all("168.63.129.16", &["168.63.129.16"], Ok(()));
        // The usual metadata address and that of ECS; Alibaba's, and those of EC2 and Google over IPv6; Oracle's.
        assert_all("169.254.169.254 169.254.170.2", &[], Err(LinkLocal));
        assert_all("100.100.100.200 fd00:ec2::254 fd20:ce::254", &[], Err(Private));
        assert_all("192.0.0.192", &[], Err(Reserved));
    }

    #[test]
    fn their_neighbours_are_public() {
        assert_all(
            "1.0.0.0 9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 126.255.255.255 128.0.0.0 169.253.255.255
            169.255.0.0 172.15.255.255 172.32.0.0 192.0.0.9 192.0.0.10 192.0.1.0 192.169.0.0 198.17.255.255 198.20.0.0
            223.255.255.255 2001:1::1 2001:3::1 2001:20::1 2001:200::1 2001:db9::1 2606:4700::1 3fff:1000::1",
            &[],
            Ok(()),
        );
    }

    #[test]
    fn an_embedded_address_is_judged_by_where_it_leads() {
        assert_all("::ffff:127.0.0.1 64:ff9b::7f00:1 2002:7f00:1::1", &[], Err(Loopback));
        assert_all("::ffff:b00:1 64:ff9b::b00:1 2002:b00:1::1", &[], Ok(()));
        assert_all("::7f00:1 ::b00:1 ::ffff:0:7f00:1 2001:0:b00:1::80ff:fffe", &[], Err(Reserved));
    }

    #[test]
    fn allow_opens_its_ranges_and_no_more() {
        let allow = ["10.1.0.0/16", "192.168.1.5", "fd00:1::/32", "nonsense"];
        assert_all("10.1.0.0 10.1.255.255 ::ffff:10.1.0.1 192.168.1.5 fd00:1::9", &allow, Ok(()));
        assert_all("10.0.255.255 10.2.0.0 192.168.1.4 fd00:2::9 2002:a01:1::1", &allow, Err(Private));
        assert_all("::1", &["0.0.0.0/0"], Err(Loopback));
        assert_all("127.0.0.1", &["::/0"], Err(Loopback));
    }

    #[test]
    fn ranges_are_strictly_spelled() {
        for text in ["10.0.0.0/8", "10.0.0.1", "0.0.0.0/0", "::1", "fd00::/128"] {
            assert!(is_range(text), "{text}");
        }
        for text in ["", "/8", "10.0.0.0/", "10.0.0.0/33", "10.0.0.0/+8", "10/8", "010.0.0.1", "::/129", "localhost"] {
            assert!(!is_range(text), "{text}");
        }
        assert!(RANGES.iter().flat_map(|(_, ranges)| ranges.split(' ')).all(is_range));
    }
}
