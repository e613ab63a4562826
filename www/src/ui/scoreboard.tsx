import type { Comparison, Run } from '../sim/world';
import { count, duration } from './words';

interface Score {
  key: keyof Run['totals'];
  title: string;
  note: string;
  format(value: number): string;
}

export function Scoreboard({ comparison: { world, forbear, plain } }: { comparison: Comparison }) {
  const wanted = Object.values(world.pages).reduce((sum, pages) => sum + pages, 0);
  const short = [forbear, plain].some(({ totals }) => totals.pages < wanted);
  const scores: Score[] = [
    { key: 'pages', title: 'Pages', note: `of ${count(wanted)}`, format: count },
    { key: 'junk', title: 'Junk', note: 'block pages kept', format: count },
    { key: 'requests', title: 'Requests', note: 'sent in all', format: count },
    { key: 'ms', title: 'Time', note: short ? 'to finish or give up' : 'to finish', format: duration },
  ];
  return (
    <section class="scoreboard" aria-label="Totals">
      {scores.map(({ key, title, note, format }) => {
        const full = Math.max(forbear.totals[key], plain.totals[key], key === 'ms' ? 1 : wanted);
        const row = (client: string, name: string, { totals }: Run) => (
          <div class={`score ${client}`} style={{ '--filled': `${(100 * totals[key]) / full}%` }}>
            <dt>{name}</dt>
            <dd data-total={`${client}-${key}`}>{format(totals[key])}</dd>
          </div>
        );
        return (
          <div class="card" key={key}>
            <h2>
              {title} <small>{note}</small>
            </h2>
            <dl>
              {row('forbear', 'forbear', forbear)}
              {row('plain', 'plain loop', plain)}
            </dl>
          </div>
        );
      })}
    </section>
  );
}
