import type { VNode } from 'preact';
import type { Parent } from './basics.tsx';
import { Page, Tabs } from './layout.tsx';

const LINKS = { Users: '/admin/', 'API tokens': '/admin/tokens/', 'Queue and disk': '/admin/system/' };

export function AdminPage({ title, children }: Parent & { title: string }): VNode {
  return (
    <Page title={title} narrow>
      <div class="heading">
        <h1>Admin</h1>
      </div>
      <Tabs label="Admin" links={LINKS} />
      {children}
    </Page>
  );
}
