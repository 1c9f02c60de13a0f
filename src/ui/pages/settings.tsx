import type { VNode } from 'preact';
import { groupBy } from '../../base/collections.ts';
import { UserError } from '../../base/errors.ts';
import { listDiscarded, stopDiscarding } from '../../db/issue-removal.ts';
import { changeSettings, deleteProject, type Project } from '../../db/projects.ts';
import { SETTING_NAMES, SETTINGS, type SettingName, shownWords } from '../../settings/project.ts';
import { parseSwitch } from '../../settings/values.ts';
import { Section, Table, Time } from '../parts/basics.tsx';
import { Action, Field, Form, Submit, useTyped } from '../parts/forms.tsx';
import { namedProject, ProjectPage } from '../parts/project-page.tsx';
import { projectPath } from '../paths.ts';
import type { Redirect, Site } from '../site.ts';
import type { Visit } from '../visit.ts';

/** A setting as its control holds it. */
function textOf(project: Project, name: SettingName): string {
  const { kind, initial } = SETTINGS[name];
  const text = (project.typed[name] ?? initial).join('\n');
  if (kind === 'switch') return parseSwitch(text) ? 'on' : 'off';
  return kind === 'secret' ? '' : text;
}

function Control({ project, name }: { project: Project; name: SettingName }): VNode {
  const text = useTyped(name)?.at(-1) ?? textOf(project, name);
  switch (SETTINGS[name].kind) {
    case 'switch':
      // An unchecked box sends nothing, so the field before it says "off".
      return (
        <>
          <input type="hidden" name={name} value="off" />
          <input type="checkbox" id={name} name={name} checked={text === 'on'} />
        </>
      );
    case 'list':
      return (
        <textarea
          class="code"
          id={name}
          name={name}
          rows={2}
          placeholder="One a line"
          spellcheck={false}
          value={text}
        />
      );
    case 'value':
      return <input type="text" id={name} name={name} value={text} placeholder={SETTINGS[name].initial[0]} />;
    case 'secret': {
      const isSet = shownWords(name, project.typed).length > 0;
      return (
        <div class="row">
          <input
            type="password"
            id={name}
            name={name}
            autocomplete="new-password"
            placeholder={isSet ? 'Set; type to replace' : 'Not set'}
          />
          {isSet && (
            <label class="check">
              <input type="checkbox" name="remove" value={name} /> Remove
            </label>
          )}
        </div>
      );
    }
  }
}

async function showSettings(visit: Visit): Promise<VNode> {
  const project = await namedProject(visit);
  const discarded = await listDiscarded(visit.db, project.id);
  const shown = Object.fromEntries(
    SETTING_NAMES.map((name) => [`shown-${name}`, visit.fields(`shown-${name}`)[0] ?? textOf(project, name)]),
  );
  return (
    <ProjectPage project={project} title="Settings">
      <Form to={projectPath(project, 'settings')} values={shown}>
        {[...groupBy(SETTING_NAMES, (name) => SETTINGS[name].section)].map(([section, names]) => (
          <Section title={section}>
            {names.map((name) => (
              <div class="setting">
                <label for={name}>
                  <code>{name}</code>
                  <small>{SETTINGS[name].help}</small>
                </label>
                <Control project={project} name={name} />
              </div>
            ))}
          </Section>
        ))}
        <div class="save">
          <Submit>Save settings</Submit>
        </div>
      </Form>
      <Section title="Discarded issues">
        <Table
          rows={discarded}
          none="No issue's events are being discarded."
          columns={{
            Title: (issue) => issue.title,
            Issue: (issue) => <code>{issue.short_id}</code>,
            Since: (issue) => <Time at={issue.discarded_at} />,
            Actions: (issue) => (
              <Action to={projectPath(project, 'undiscard')} values={{ issue: issue.id }}>
                Accept again
              </Action>
            ),
          }}
        />
      </Section>
      <Section title="Delete the project">
        <Form to={projectPath(project, 'delete')} class="row">
          <Field
            label={`Type "${project.slug}" to delete it with all its events`}
            name="slug"
            autocomplete="off"
            required
          />
          <button type="submit" class="danger">
            Delete project
          </button>
        </Form>
      </Section>
    </ProjectPage>
  );
}

/** Writes only what was edited, so that a form left open does not undo what others have changed since. */
async function saveSettings(visit: Visit): Promise<Redirect> {
  const project = await namedProject(visit);
  const lines = (field: string): string[] | undefined =>
    visit
      .fields(field)
      .at(-1)
      ?.split(/\r\n?|\n/);
  const changes: Record<string, string[] | undefined> = {};
  for (const name of SETTING_NAMES) {
    const words = lines(name);
    if (visit.fields('remove').includes(name)) changes[name] = undefined;
    else if (words && words.join('\n') !== (lines(`shown-${name}`)?.join('\n') ?? textOf(project, name))) {
      changes[name] = SETTINGS[name].kind === 'value' && !words[0]?.trim() ? undefined : words;
    }
  }
  await changeSettings(visit.db, project.id, changes);
  return { to: projectPath(project, 'settings/'), notice: 'The settings are saved.' };
}

export function addSettingsPages(site: Site): void {
  site.page('admin', '/projects/:project/settings', showSettings);
  site.form('admin', '/projects/:project/settings', saveSettings, showSettings);
  site.form('admin', '/projects/:project/undiscard', async (visit) => {
    await stopDiscarding(visit.db, visit.field('issue'));
    return { notice: 'Such events are stored again.' };
  });
  site.form('admin', '/projects/:project/delete', async (visit) => {
    const { id, slug } = await namedProject(visit);
    if (visit.field('slug').trim() !== slug) throw new UserError(`Nothing was deleted: that was not "${slug}"`);
    await deleteProject(visit.db, id);
    return { to: '/projects/', notice: `Deleted project ${slug}.` };
  });
}
