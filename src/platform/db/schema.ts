// Generated from the migrations. To refresh it, run: npm test -- test/format --update

export interface Tables {
  attachments: {
    id: number | null;
    project_id: number | null;
    event_id: string | null;
    issue_id: number | null;
    received_at: Date | null;
    name: string | null;
    content_type: string | null;
    size: number | null;
    sha1: string | null;
  };
  audit_log: {
    id: number;
    created_at: Date;
    actor: string;
    action: string;
    project: string | null;
    details: unknown;
  };
  check_ins: {
    id: number;
    project_id: number;
    monitor_id: number;
    check_in_id: string;
    status: string;
    started_at: Date;
    duration: number | null;
    trace_id: string | null;
    release: string | null;
  };
  deploys: {
    id: number;
    release_id: number;
    environment: string;
    name: string | null;
    url: string | null;
    started_at: Date | null;
    finished_at: Date;
  };
  environment_hourly_counts: {
    project_id: number;
    environment: string;
    hour: Date;
    count: number;
  };
  environments: {
    id: number;
    project_id: number;
    name: string;
    first_seen: Date;
    last_seen: Date;
  };
  event_mappings: {
    project_id: number;
    event_id: string;
    issue_id: number;
    received_at: Date;
  };
  event_tags: {
    project_id: number;
    event_id: string;
    issue_id: number;
    key: string | null;
    value: string | null;
  };
  events: {
    project_id: number;
    event_id: string;
    issue_id: number;
    timestamp: Date;
    received_at: Date;
    title: string;
    level: string;
    platform: string;
    release: string | null;
    environment: string | null;
    data: unknown;
    tags: unknown;
    id: number;
  };
  hourly_counts: {
    project_id: number;
    issue_id: number;
    hour: Date;
    count: number;
    release: string;
    environment: string;
  };
  issue_activity: {
    id: number;
    issue_id: number;
    at: Date;
    type: string;
    actor: string | null;
    data: unknown;
    user_id: number | null;
  };
  issue_hashes: {
    project_id: number;
    hash: string;
    issue_id: number | null;
    discard_id: number | null;
    version: number;
    source: string;
    parts: unknown;
  };
  issue_hourly_counts: {
    project_id: number;
    issue_id: number;
    hour: Date;
    count: number;
  };
  issue_releases: {
    project_id: number;
    issue_id: number;
    times_seen: number;
    first_seen: Date;
    last_seen: Date;
    release: string;
    environment: string;
  };
  issue_tags: {
    issue_id: number | null;
    key: string | null;
    value: string | null;
    times_seen: number | null;
    first_seen: Date | null;
    last_seen: Date | null;
  };
  issues: {
    id: number;
    project_id: number;
    number: number;
    short_id: string;
    title: string;
    culprit: string;
    level: string;
    platform: string;
    logger: string | null;
    status: 'unresolved' | 'resolved' | 'ignored';
    times_seen: number;
    users_seen: number;
    first_seen: Date;
    last_seen: Date;
    score: number;
    first_release: string | null;
    first_release_at: Date | null;
    last_release: string | null;
    last_release_at: Date | null;
    active_at: Date;
    regressed_at: Date | null;
    resolved_at: Date | null;
    resolution: 'now' | 'release' | 'next_release' | null;
    resolution_release: string | null;
    ignored_until: Date | null;
    ignored_until_count: number | null;
    spare_event_id: string | null;
    ignored_until_hourly: number | null;
    escalated_at: Date | null;
    assignee_user_id: number | null;
    assignee_team_id: number | null;
    causes: string | null;
  };
  monitors: {
    id: number;
    project_id: number;
    slug: string;
    environment: string;
    status: string | null;
    last_check_in: Date | null;
    next_due: Date | null;
    schedule: string | null;
    timezone: string;
    checkin_margin: number;
    max_runtime: number;
    failure_issue_threshold: number;
    recovery_threshold: number;
    config_error: string | null;
    created_at: Date;
    issue_id: number | null;
  };
  outcomes: {
    project_id: number;
    hour: Date;
    outcome: string;
    reason: string;
    count: number;
    category: string;
  };
  project_hourly_counts: {
    project_id: number;
    hour: Date;
    count: number;
  };
  projects: {
    id: number;
    slug: string;
    name: string;
    created_at: Date;
    first_event_at: Date | null;
    platform: string | null;
  };
  release_commits: {
    release_id: number;
    position: number;
    commit_id: string;
    repository: string | null;
    message: string | null;
    author_name: string | null;
    author_email: string | null;
    committed_at: Date;
  };
  release_health: {
    project_id: number;
    release: string;
    environment: string;
    hour: Date;
    sessions: number;
    errored: number;
    unhandled: number;
    abnormal: number;
    crashed: number;
  };
  release_hourly_counts: {
    project_id: number;
    release: string;
    hour: Date;
    count: number;
  };
  releases: {
    id: number;
    project_id: number;
    version: string;
    created_at: Date;
    first_seen: Date | null;
    last_seen: Date | null;
    released_at: Date | null;
    ref: string | null;
    url: string | null;
    declared: boolean;
  };
  team_projects: {
    team_id: number;
    project_id: number;
  };
  teams: {
    id: number;
    slug: string;
    name: string;
    created_at: Date;
  };
  user_reports: {
    id: number | null;
    project_id: number | null;
    event_id: string | null;
    issue_id: number | null;
    received_at: Date | null;
    name: string | null;
    email: string | null;
    comments: string | null;
    report_id: string | null;
    url: string | null;
    release: string | null;
    environment: string | null;
    user_data: unknown;
    tags: unknown;
  };
  'internal.alert_deliveries': {
    id: number;
    alert_id: number;
    message: unknown;
    state: 'pending' | 'sent' | 'failed';
    attempts: number;
    result: string | null;
    created_at: Date;
    attempted_at: Date | null;
    due_at: Date;
  };
  'internal.alert_watches': {
    alert_id: number;
    issue_id: number;
    state: unknown;
    updated_at: Date;
  };
  'internal.alerts': {
    id: number;
    project_id: number;
    channel: 'webhook' | 'slack' | 'email';
    target: string;
    secret: string | null;
    triggers: string[];
    environment: string | null;
    level: string | null;
    spike_count: number;
    spike_window_ms: number;
    created_at: Date;
    period_ends_at: Date;
    period_messages: number;
    held_back: number;
    crash_free: number;
  };
  'internal.api_tokens': {
    id: number;
    name: string;
    hash: string;
    scopes: string[];
    created_at: Date;
    last_used_at: Date | null;
    user_id: number | null;
    limited: boolean;
  };
  'internal.attachment_rows': {
    id: number;
    project_id: number;
    event_id: string;
    received_at: Date;
    name: string;
    content_type: string;
    size: number;
    sha1: string;
    content: Buffer | null;
    blob_key: string | null;
  };
  'internal.blob_store_users': {
    store_id: string;
    is_worker: boolean;
    seen_at: Date;
  };
  'internal.blob_trash': {
    key: string;
  };
  'internal.blobs': {
    key: string;
    created_at: Date;
    content: Buffer;
  };
  'internal.blobs_to_copy': {
    key: string;
    due_at: Date;
  };
  'internal.bundle_chunks': {
    sha1: string;
    size: number;
    blob_key: string;
    uploaded_at: Date;
  };
  'internal.bundle_files': {
    id: number;
    bundle_id: number;
    release: string;
    url: string;
    debug_id: string | null;
    is_map: boolean;
    map_urls: string[];
    headers: unknown;
    size: number;
    sha1: string;
    pack_key: string;
    pack_start: number;
    pack_end: number;
  };
  'internal.bundle_packs': {
    blob_key: string;
    bundle_id: number;
    size: number;
  };
  'internal.bundles': {
    id: number;
    project_id: number;
    release: string;
    dist: string;
    checksum: string;
    uploaded_at: Date;
    used_at: Date | null;
    kind: 'sourcemap' | 'proguard';
  };
  'internal.check_ins': {
    id: number;
    project_id: number;
    monitor_id: number;
    check_in_id: string;
    status: 'in_progress' | 'ok' | 'error' | 'missed' | 'timeout' | 'unknown';
    started_at: Date;
    duration: number | null;
    concluded_at: Date;
    evaluated: boolean;
    anonymous: boolean;
    opening: unknown;
    closing: unknown;
  };
  'internal.chore_lease': {
    only_row: boolean;
    holder: string;
    renewed_at: Date;
  };
  'internal.commit_fixes': {
    project_id: number;
    commit_id: string;
    short_id: string;
  };
  'internal.counted_sessions': {
    project_id: number;
    hour: Date;
    first_key: number;
    entries: Buffer;
  };
  'internal.crash_free_breaches': {
    alert_id: number;
    release: string;
    environment: string;
    seen_at: Date;
  };
  'internal.discarded_issues': {
    id: number;
    project_id: number;
    short_id: string;
    title: string;
    discarded_at: Date;
    title_hash: string | null;
  };
  'internal.disk_refusals': {
    project_id: number;
    refused_at: Date;
    least_room: number;
  };
  'internal.erasures': {
    project_id: number;
    digest: string;
    erased_at: Date;
    unswept: boolean;
  };
  'internal.event_blocks': {
    id: number;
    project_id: number;
    issue_id: number;
    day: Date;
    size: number;
    counted: boolean;
    event_ids: string[];
    timestamps: Date[];
    trace_prefixes: number[];
    searched_values: string | null;
    tags: string[] | null;
    uncounted_tags: unknown;
    uncounted_keys: string[] | null;
    fills: string[];
  };
  'internal.event_rows': {
    project_id: number;
    event_id: string;
    issue_id: number;
    received_at: Date;
    id: number;
    timestamp: Date;
    block_id: number;
    position: number;
    kept: boolean | null;
    template_id: string | null;
    level: string;
    platform: string;
    title: string;
    release: string | null;
    environment: string | null;
  };
  'internal.event_templates': {
    project_id: number;
    id: string;
    day: Date;
    template: string;
  };
  'internal.failed_events': {
    id: number;
    project_id: number;
    event_id: string | null;
    failed_at: Date;
    reason: string;
    batch: string;
    kind: string;
    blob_key: string | null;
  };
  'internal.first_run_links': {
    token_hash: Buffer;
  };
  'internal.form_submissions': {
    id: Buffer;
    outcome: Buffer | null;
    is_anonymous: boolean;
    expires_at: Date;
  };
  'internal.github_deliveries': {
    id: number;
    project_id: number;
    delivery_id: string;
    type: string;
    facts: unknown;
    state: 'queued' | 'done' | 'ignored' | 'failed';
    result: string | null;
    received_at: Date;
  };
  'internal.github_links': {
    issue_id: number;
    name: string;
    changed_at: Date | null;
  };
  'internal.github_repositories': {
    project_id: number;
    name: string;
    url: string | null;
    pinged_at: Date;
  };
  'internal.imported_issues': {
    project_id: number;
    sentry_id: string;
    issue_id: number;
    times_seen: number;
    users_seen: number;
    last_seen: Date;
    status: string;
    assignee: string | null;
    comment_count: number;
    comment_ids: string[];
  };
  'internal.imported_items': {
    item: string;
    project_id: number | null;
  };
  'internal.installation': {
    only_row: boolean;
    id: string;
    url: string;
    queue_on_redis: boolean;
    blob_store: string | null;
    blob_folder: string;
    former_blob_folders: string[];
    top_level_blobs: 'none' | 'read' | 'own';
    heartbeat: number;
    copied_at: Date | null;
    former_ids: string[];
    cluster_inode: string | null;
    last_untagged_event_id: number;
  };
  'internal.issue_redirects': {
    old_id: number;
    short_id: string;
    issue_id: number;
  };
  'internal.issue_users': {
    issue_id: number;
    user_hash: string;
  };
  'internal.issues_to_rehash': {
    project_id: number;
    issue_id: number;
  };
  'internal.log_fields': {
    project_id: number;
    name: string;
    position: number;
  };
  'internal.login_attempts': {
    bucket_hash: Buffer;
    attempts: number;
    expires_at: Date;
  };
  'internal.login_links': {
    token_hash: Buffer;
    user_id: number;
    purpose: 'invitation' | 'reset' | 'login';
    expires_at: Date;
  };
  'internal.monitor_configs': {
    project_id: number;
    slug: string;
    schedule: string | null;
    timezone: string;
    checkin_margin: number;
    max_runtime: number;
    failure_issue_threshold: number;
    recovery_threshold: number;
    paused: boolean;
    configured_at: Date | null;
    config_error: string | null;
    config_error_at: Date | null;
  };
  'internal.monitors': {
    id: number;
    project_id: number;
    slug: string;
    environment: string;
    health: 'waiting' | 'ok' | 'error';
    created_at: Date;
    last_check_in: Date | null;
    next_due: Date | null;
    counted_from: Date | null;
    evaluated_until: Date;
    evaluate_at: Date | null;
    issue_hash: string | null;
  };
  'internal.notification_settings': {
    user_id: number;
    enabled: boolean;
    period_ends_at: Date;
    period_mails: number;
  };
  'internal.origin': {
    only_row: boolean;
    database_oid: number;
    written_by: string;
  };
  'internal.outbox': {
    id: number;
    project_id: number;
    topic: string;
    queue_id: number;
    payload: unknown;
    attempts: number;
    due_at: Date;
    busy_until: Date | null;
  };
  'internal.packing': {
    only_row: boolean;
    packed_through: number;
  };
  'internal.pending_notifications': {
    id: number;
    user_id: number;
    project_id: number;
    activity_ids: number[];
  };
  'internal.project_keys': {
    key: string;
    project_id: number;
    secret: string;
    active: boolean;
    rate_limit: string | null;
    created_at: Date;
    name: string | null;
  };
  'internal.project_state': {
    project_id: number;
    settings: unknown;
    issue_counter: number;
  };
  'internal.reports': {
    id: number;
    project_id: number;
    report_id: string;
    event_id: string | null;
    received_at: Date;
    name: string | null;
    email: string | null;
    comments: string;
    url: string | null;
    release: string | null;
    environment: string | null;
    user_data: unknown;
    tags: unknown;
  };
  'internal.rows_with_tags': {
    project_id: number;
    event_id: string;
    issue_id: number;
    received_at: Date;
    id: number;
    timestamp: Date;
    block_id: number;
    position: number;
    kept: boolean | null;
    template_id: string | null;
    level: string;
    platform: string;
    title: string;
    release: string | null;
    environment: string | null;
    tags: unknown;
    counted_tags: unknown;
  };
  'internal.saved_batches': {
    id: string;
    saved_at: Date;
  };
  'internal.saved_searches': {
    id: number;
    user_id: number;
    name: string;
    list: 'issues' | 'events';
    parameters: unknown;
  };
  'internal.schedule_clock': {
    seen_at: Date;
    jumped_from: Date | null;
    jumped_to: Date | null;
    wait: unknown;
  };
  'internal.session_counts': {
    id: number;
    project_id: number;
    hour: Date;
    release: string;
    environment: string;
    sessions: number;
    errored: number;
    unhandled: number;
    abnormal: number;
    crashed: number;
    users: Buffer;
    errored_users: Buffer;
    unhandled_users: Buffer;
    abnormal_users: Buffer;
    crashed_users: Buffer;
    anr_users: Buffer;
    foreground_anr_users: Buffer;
  };
  'internal.sessions': {
    token_hash: Buffer;
    user_id: number;
    expires_at: Date;
  };
  'internal.tag_counts': {
    issue_id: number;
    times_seen: number;
    first_seen: Date;
    last_seen: Date;
    key: string;
    value: string;
  };
  'internal.tag_keys': {
    project_id: number;
    key: string;
  };
  'internal.tag_spans': {
    project_id: number | null;
    issue_id: number | null;
    key: string | null;
    value: string | null;
    times_seen: number | null;
    first_seen: Date | null;
    last_seen: Date | null;
  };
  'internal.team_members': {
    team_id: number;
    user_id: number;
    role: 'member' | 'maintainer';
    from_group: boolean;
  };
  'internal.thinned_issues': {
    issue_id: number;
    project_id: number;
    cutoff: Date;
  };
  'internal.token_projects': {
    token_id: number;
    project_id: number;
  };
  'internal.uptime': {
    id: string;
    spool: string;
    since: Date;
    until: Date;
    spooled: unknown;
    stopped: boolean;
  };
  'internal.users': {
    id: number;
    email: string;
    role: 'admin' | 'member';
    password_hash: string | null;
    created_at: Date;
    last_login_at: Date | null;
    oidc_issuer: string | null;
    oidc_subject: string | null;
    oidc_lapses_at: Date | null;
    self_registered: boolean;
    email_unverified: boolean;
  };
}

/** For each table of projects' data: the column that names a row's project, or its parent row and that row's table. */
export const OWNERS: Partial<Record<keyof Tables, [column: string, parent?: keyof Tables]>> = {
  attachments: ['project_id'],
  check_ins: ['project_id'],
  deploys: ['release_id', 'releases'],
  environment_hourly_counts: ['project_id'],
  environments: ['project_id'],
  event_mappings: ['project_id'],
  event_tags: ['project_id'],
  events: ['project_id'],
  hourly_counts: ['project_id'],
  issue_activity: ['issue_id', 'issues'],
  issue_hashes: ['project_id'],
  issue_hourly_counts: ['project_id'],
  issue_releases: ['project_id'],
  issue_tags: ['issue_id', 'issues'],
  issues: ['project_id'],
  monitors: ['project_id'],
  outcomes: ['project_id'],
  project_hourly_counts: ['project_id'],
  projects: ['id'],
  release_commits: ['release_id', 'releases'],
  release_health: ['project_id'],
  release_hourly_counts: ['project_id'],
  releases: ['project_id'],
  team_projects: ['project_id'],
  user_reports: ['project_id'],
  'internal.alert_deliveries': ['alert_id', 'internal.alerts'],
  'internal.alert_watches': ['alert_id', 'internal.alerts'],
  'internal.alerts': ['project_id'],
  'internal.attachment_rows': ['project_id'],
  'internal.bundle_files': ['bundle_id', 'internal.bundles'],
  'internal.bundle_packs': ['bundle_id', 'internal.bundles'],
  'internal.bundles': ['project_id'],
  'internal.check_ins': ['project_id'],
  'internal.commit_fixes': ['project_id'],
  'internal.counted_sessions': ['project_id'],
  'internal.crash_free_breaches': ['alert_id', 'internal.alerts'],
  'internal.discarded_issues': ['project_id'],
  'internal.disk_refusals': ['project_id'],
  'internal.erasures': ['project_id'],
  'internal.event_blocks': ['project_id'],
  'internal.event_rows': ['project_id'],
  'internal.event_templates': ['project_id'],
  'internal.failed_events': ['project_id'],
  'internal.github_deliveries': ['project_id'],
  'internal.github_links': ['issue_id', 'issues'],
  'internal.github_repositories': ['project_id'],
  'internal.imported_issues': ['project_id'],
  'internal.imported_items': ['project_id'],
  'internal.issue_redirects': ['issue_id', 'issues'],
  'internal.issue_users': ['issue_id', 'issues'],
  'internal.issues_to_rehash': ['project_id'],
  'internal.log_fields': ['project_id'],
  'internal.monitor_configs': ['project_id'],
  'internal.monitors': ['project_id'],
  'internal.outbox': ['project_id'],
  'internal.pending_notifications': ['project_id'],
  'internal.project_keys': ['project_id'],
  'internal.project_state': ['project_id'],
  'internal.reports': ['project_id'],
  'internal.rows_with_tags': ['project_id'],
  'internal.session_counts': ['project_id'],
  'internal.tag_counts': ['issue_id', 'issues'],
  'internal.tag_keys': ['project_id'],
  'internal.tag_spans': ['project_id'],
  'internal.thinned_issues': ['project_id'],
  'internal.token_projects': ['project_id'],
};
