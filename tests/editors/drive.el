;;; Does what job.json says, as a user would, and writes what the user would see to seen.json.  -*- lexical-binding: t; -*-

(require 'memd)

(let-alist (let ((json-false nil)) (json-read-file "~/job.json"))
  (setq python-indent-guess-indent-offset nil)
  (when .file
    (find-file .file))
  (let ((first (window-buffer))
        (give-up (+ (float-time) 90))
        messages choices events answered)
    (setq memd-timeout .timeout
          memd-command (or .program memd-command)
          completing-read-function
          (lambda (_prompt table &rest _)
            (setq choices (all-completions "" table))
            (or (and .choose (seq-find (lambda (label) (string-search .choose label)) choices))
                (progn (setq answered t) ""))))
    (advice-add 'message :override
                (lambda (template &rest values)
                  (when (and template (string-match-p "\\`\\(memd\\|Error\\)" template))
                    (push (apply #'format-message template values) messages)
                    (push "message" events)
                    (setq answered t))))
    (set-buffer first)
    (condition-case refusal
        (pcase .command
          ("recall" (memd-recall (or .query .typed)))
          ("related" (call-interactively #'memd-related))
          ("blame"
           (forward-line (1- (or .line 1)))
           (when .typed
             (insert .typed))
           (let ((current-prefix-arg .everywhere))
             (call-interactively #'memd-blame)))
          ("remember"
           (set-mark (point-max))
           (when .select
             (search-forward .select)
             (set-mark (match-beginning 0)))
           (let ((current-prefix-arg .everywhere))
             (call-interactively #'memd-remember))))
      (user-error (message "memd: %s" (string-remove-prefix "memd: " (cadr refusal)))))
    (run-at-time 0 nil (lambda () (push "editor ran" events)))
    (while (and (not .quit) (not answered) (eq (window-buffer) first))
      (when (> (float-time) give-up)
        (error "Nothing happened"))
      (accept-process-output nil 0.01))
    (set-buffer (window-buffer))
    (when .reload
      (revert-buffer t t))
    (write-region (json-encode `((messages . ,(vconcat (reverse messages)))
                                 (events . ,(vconcat (reverse events)))
                                 (choices . ,(vconcat choices))
                                 (file . ,(or buffer-file-name ""))
                                 (text . ,(buffer-substring-no-properties (point-min) (point-max)))
                                 (read_only . ,(or buffer-read-only json-false))
                                 (tab_width . ,tab-width)
                                 (rescued . ,(or (car kill-ring) ""))))
                  nil "~/seen.json" nil 'quietly)))
