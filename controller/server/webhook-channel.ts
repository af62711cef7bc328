import { z } from 'zod';
import { decode } from '../mesh/http.ts';
import type { Channel } from './notice-queue.ts';
import type { Notice } from './notice.ts';

export function webhookChannel(url: string, format: 'json' | 'slack'): Channel {
  return {
    carries: ({ initial }) => !initial,
    async send({ initial, ...notice }, http) {
      const reply = await http.send({ method: 'POST', url, body: format === 'json' ? notice : toSlack(notice) });
      // A webhook's URL is itself a secret, so errors name only its origin.
      decode(reply, z.unknown(), new URL(url).origin);
    },
  };
}

function toSlack({ healthy, summary, details, resources, link }: Omit<Notice, 'initial'>): unknown {
  // Each detail about a resource ends in its own link.
  const links = link && !resources ? [link] : [];
  const text = [
    `${healthy ? '✅' : '⚠️'} meshops: ${summary}`,
    ...details.map((detail) => `• ${detail}`),
    ...links,
  ].join('\n');
  // Slack reads <…> as a link or a mention, even with formatting off.
  return { text: text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;'), mrkdwn: false };
}
