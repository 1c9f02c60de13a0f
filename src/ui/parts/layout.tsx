import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import type { VNode } from 'preact';
import { packagePath } from '../../base/package.ts';
import { useVisit } from '../visit.ts';
import { Link, type Parent } from './basics.tsx';
import { DiskNotice } from './disk-notice.tsx';
import { Action, Menu } from './forms.tsx';

/** The address changes with the content, so browsers may keep an asset for ever. */
function assetPath(name: string): string {
  const content = readFileSync(packagePath(`assets/${name}`));
  return `/assets/${name}?${createHash('sha256').update(content).digest('hex').slice(0, 10)}`;
}

const STYLES = ['base.css', 'layout.css', 'parts.css', 'issues.css', 'event.css'].map(assetPath);
const SCRIPT = assetPath('errata.js');
const ICON = assetPath('icon.svg');

function Document({ title, children }: Parent & { title: string }): VNode {
  const visit = useVisit();
  return (
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <meta name="color-scheme" content="light dark" />
        <title>{`${title} · Errata`}</title>
        <link rel="icon" href={visit.url(ICON)} />
        {STYLES.map((path) => (
          <link rel="stylesheet" href={visit.url(path)} />
        ))}
        <script type="module" src={visit.url(SCRIPT)} />
      </head>
      <body>{children}</body>
    </html>
  );
}

function Brand(): VNode {
  return (
    <Link to="/issues/" class="brand">
      <img src={useVisit().url(ICON)} alt="" width="20" height="20" />
      <span>Errata</span>
    </Link>
  );
}

function Messages(): VNode {
  const { notice, error } = useVisit();
  return (
    <>
      {error && (
        <p class="message bad" role="alert">
          {error}
        </p>
      )}
      {notice && (
        <p class="toast" role="status">
          {notice}
        </p>
      )}
    </>
  );
}

/** Links of which the one with the longest path that leads here is marked. */
export function Tabs({ label, links }: { label: string; links: Record<string, string> }): VNode {
  const here = `${useVisit().here.split('?', 1)[0]}/`;
  const [current] = Object.values(links)
    .filter((path) => here.startsWith(path))
    .sort((a, b) => b.length - a.length);
  return (
    <nav class="tabs" aria-label={label}>
      {Object.entries(links).map(([name, path]) => (
        <Link to={path} current={path === current}>
          {name}
        </Link>
      ))}
    </nav>
  );
}

export function Page({ title, narrow, children }: Parent & { title: string; narrow?: boolean }): VNode {
  const { user, isAdmin } = useVisit();
  const links = {
    Issues: '/issues/',
    Releases: '/releases/',
    Projects: '/projects/',
    ...(isAdmin && { Admin: '/admin/' }),
  };
  return (
    <Document title={title}>
      <header class="top">
        <a class="skip button" href="#main">
          Skip to content
        </a>
        <Brand />
        <Tabs label="Main" links={links} />
        <Menu label={user.email} name={`Account of ${user.email}`}>
          <Link to="/account">Account and shortcuts</Link>
          <Action to="/logout">Log out</Action>
        </Menu>
      </header>
      <main id="main" class={narrow ? 'narrow' : undefined}>
        <DiskNotice />
        <Messages />
        {children}
      </main>
    </Document>
  );
}

/** A page for someone who is not logged in. */
export function Door({ title, children }: Parent & { title: string }): VNode {
  return (
    <Document title={title}>
      <main class="door">
        <Brand />
        <div class="card">
          <h1>{title}</h1>
          <Messages />
          {children}
        </div>
      </main>
    </Document>
  );
}
