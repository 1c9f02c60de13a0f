import type { VNode } from 'preact';
import type { Parent } from './basics.tsx';
import { Page, Tabs } from './layout.tsx';

export function AdminPage({ title, children }: Parent & { title: string }): VNode {
  return (
    <Page title={title} narrow>
      <div class="heading">
        <h1>Admin</h1>
      </div>
      <Tabs bar="Admin" />
      {children}
    </Page>
  );
}
