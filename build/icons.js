import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { chromium } from '@playwright/test';
import { ROOT } from './project.js';

// Draws build/icons/ from the SVG. The results are committed, so that packaging needs no browser.

const ICO_SIZES = [16, 24, 32, 48, 64, 256];
const ICNS_TYPES = { ic11: 32, ic12: 64, ic07: 128, ic08: 256, ic09: 512, ic10: 1024 };
/** Apple's grid leaves this much of each side empty. */
const MACOS_MARGIN = 100 / 1024;

const svg = readFileSync(join(ROOT, 'renderer/public/icon.svg'), 'utf8');
const browser = await chromium.launch({
  executablePath: process.env.MCPDECK_CHROMIUM ?? '/usr/bin/chromium',
});

/** @param {number} size */
async function png(size, margin = 0) {
  const page = await browser.newPage({ viewport: { width: size, height: size } });
  await page.setContent(`<body style="margin: ${Math.round(size * margin)}px; line-height: 0">${svg}`);
  return page.screenshot({ omitBackground: true });
}

async function ico() {
  const images = await Promise.all(ICO_SIZES.map((size) => png(size)));
  let offset = 6 + 16 * images.length;
  const entries = images.map((image, at) => {
    // A width and height of 256 are written as 0. Then come one plane and 32 bits a pixel.
    const entry = Buffer.alloc(16).fill(Number(ICO_SIZES[at]) % 256, 0, 2);
    entry.writeUInt16LE(1, 4);
    entry.writeUInt16LE(32, 6);
    entry.writeUInt32LE(image.length, 8);
    entry.writeUInt32LE(offset, 12);
    offset += image.length;
    return entry;
  });
  return Buffer.concat([Buffer.from([0, 0, 1, 0, images.length, 0]), ...entries, ...images]);
}

/** @param {string} type @param {Buffer} data */
function icnsBlock(type, data) {
  const head = Buffer.alloc(8);
  head.write(type);
  head.writeUInt32BE(8 + data.length, 4);
  return Buffer.concat([head, data]);
}

async function icns() {
  const blocks = Object.entries(ICNS_TYPES).map(async ([type, size]) =>
    icnsBlock(type, await png(size, MACOS_MARGIN)),
  );
  return icnsBlock('icns', Buffer.concat(await Promise.all(blocks)));
}

for (const [extension, data] of Object.entries({ png: await png(512), ico: await ico(), icns: await icns() }))
  writeFileSync(join(ROOT, `build/icons/icon.${extension}`), data);
await browser.close();
