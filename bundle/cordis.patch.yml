# ligui's layer over dsh. A row that a profile does not have is skipped.
- id: system-prompt
  config: {includeHarnessIdentity: false}
- insert:
    - {id: ligui, name: ./index.js}
    - id: ligui-skills
      name: '@deepseek-ai/dsh-skill-filesystem'
      inject: [ligui]
      config:
        providerName: ligui
        includeDefaultRoots: false
        bundledSkillDir: !!js ctx.ligui.skills
# Saved keys are shared with the notebook, in a headless profile too.
- {id: credentials, disabled: false}
# No telemetry, and no copy of the conversation or of the plugin list beside a request.
- {id: session-telemetry-otel, disabled: true}
- {id: desktop-product-telemetry, disabled: true}
- {id: product-analytics, disabled: true}
- {id: session-log-deepseek, config: {enabled: false}}
- {id: plugin-package-inventory-deepseek, config: {enabled: false}}
- {id: ui-plugin-manager, config: {registryProbeEnabled: false}}
- {id: ui-brand-official, disabled: true}
# dsh's Python wheel lacks the engine of the first, and keeps a package of the second in the wrong folder.
- {id: office-to-pdf, disabled: true}
- id: workspace-controller
  disabled: !!js >-
    (globalThis.liguiWebFix ??= process.getBuiltinModule('node:module').registerHooks({
    resolve: (name, at, next) => next(name,
    name === '@deepseek-ai/dsh-host-directory-picker' && at.parentURL?.includes('/snapshot/')
    ? { ...at, parentURL: at.parentURL.replace(/dsh-web-app\/.*/, 'dsh-host-directory-picker-browse/lib/index.js') }
    : at) }), false)
# Model routes.
