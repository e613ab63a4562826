import { type HostForm, hostForm } from './hosts';

export interface Situation {
  id: string;
  title: string;
  blurb: string;
  /** A change that is worth trying. */
  tip: string;
  /** An outline on a 24 × 24 grid. */
  icon: string;
  hosts: HostForm[];
}

export const SITUATIONS: [Situation, ...Situation[]] = [
  {
    id: 'rate-limit',
    title: 'Rate limit',
    blurb: 'Hidden, and it changes',
    tip: 'Switch off “Learn the rate”, or set “Fastest rate” to 4.',
    icon: 'M4 18a9 9 0 1 1 16 0M12 14l4-5',
    hosts: [hostForm('api.example', { pages: '300', limit: '8', laterLimit: '4', changeAt: '20', refusal: 'bare429' })],
  },
  {
    id: 'outage',
    title: 'Outage',
    blurb: 'Down for 25 seconds',
    tip: 'Lower “Patience” to 10000 ms to fail fast instead of waiting.',
    icon: 'M12 3v8M6.5 6.5a8 8 0 1 0 11 0',
    hosts: [hostForm('shop.example', { pages: '240', latency: '600', outageAt: '6', outageFor: '25' })],
  },
  {
    id: 'block',
    title: 'Block page',
    blurb: 'A refusal sent as 200 OK',
    tip: 'This host forgives in 5 s. Lower “Block pause” to 10000 ms.',
    icon: 'M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18M5.7 5.7l12.6 12.6',
    hosts: [hostForm('news.example', { pages: '300', latency: '900', limit: '4', burst: '60', refusal: 'block' })],
  },
  {
    id: 'flaky',
    title: 'Flaky',
    blurb: '502s, resets, cut bodies',
    tip: 'Lower “Attempts” to see what each retry is worth.',
    icon: 'M3 12h4l3-7 4 14 3-7h4',
    hosts: [hostForm('old.example', { pages: '200', latency: '400', errors: '15', cuts: '5' })],
  },
  {
    id: 'stalls',
    title: 'Stalls',
    blurb: 'Answers hang or trickle',
    tip: 'Switch on “Learn the timers” to stop waiting 30 s for each.',
    icon: 'M6 3h12M6 21h12M8 3c0 6 8 12 8 18M16 3c0 6-8 12-8 18',
    hosts: [hostForm('slow.example', { pages: '200', latency: '400', stalls: '10' })],
  },
  {
    id: 'night',
    title: 'Hourly quota',
    blurb: 'A whole night, 100 an hour',
    tip: 'Under Hosts, make it refuse with no hint: the hour must then be learned.',
    icon: 'M20 14.5A8.5 8.5 0 0 1 9.5 4 8.5 8.5 0 1 0 20 14.5',
    hosts: [hostForm('api.example', { pages: '800', quota: '100', quotaPer: '60' })],
  },
  {
    id: 'ban',
    title: 'Ban',
    blurb: 'Keep pushing and you are out',
    tip: 'Switch off “Learn the rate”, or under Hosts let it ban after 1 refusal.',
    icon: 'M6 11h12v9H6zM8.5 11V8a3.5 3.5 0 0 1 7 0v3',
    hosts: [
      hostForm('shop.example', {
        pages: '400',
        limit: '1',
        burst: '20',
        refusal: 'bare429',
        banFor: '30',
        strikes: '30',
      }),
    ],
  },
  {
    id: 'mixed',
    title: 'Mixed crawl',
    blurb: 'Four hosts, four troubles',
    tip: 'Compare the presets, or edit the hosts.',
    icon: 'M4 4h6v6H4zM14 4h6v6h-6zM4 14h6v6H4zM14 14h6v6h-6z',
    hosts: [
      hostForm('api.example', { pages: '150', limit: '1', burst: '4' }),
      hostForm('shop.example', { pages: '100', latency: '600', outageAt: '3', outageFor: '45', outage: 'refused' }),
      hostForm('news.example', { pages: '60', limit: '0.5', burst: '20', refusal: 'block' }),
      hostForm('old.example', { pages: '100', latency: '800', errors: '12', stalls: '4' }),
    ],
  },
];
