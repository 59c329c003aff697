;;; memd.el --- The memory that your coding agents share  -*- lexical-binding: t; -*-

;; Version: 0.3.0
;; Package-Requires: ((emacs "28.1"))
;; Keywords: tools

;;; Commentary:

;; `memd-recall' searches memory, `memd-remember' keeps the region as a note,
;; `memd-related' lists the notes related to the current file, and `memd-blame'
;; shows the turns that changed the current line.
;;
;; Emacs has no MessagePack, so each runs `memd ... --json' in the background.
;; Stored text stays text: it is never a format string, and never sets a
;; local variable.

;;; Code:

(require 'json)
(require 'let-alist)
(require 'seq)
(require 'subr-x)

(defgroup memd nil
  "The memory that your coding agents share."
  :group 'tools)

(defcustom memd-command "memd"
  "The memd program: a name on the variable `exec-path', or an absolute path."
  :type 'string
  :risky t)

(defcustom memd-timeout 30
  "Seconds to wait for an answer, which includes starting a stopped daemon."
  :type 'number)

(defconst memd--most-hits 20)
(defconst memd--label-width 80)
(defconst memd--opening-length 2000)
(defconst memd--least-related 0.2
  "Recall returns its best matches however weak they are.")

(defvar memd--unanswered nil
  "The notes on their way to the daemon, each as (TEXT . ARGUMENTS).")

;;;; Running memd

(defun memd--one-line (text)
  "TEXT without line breaks or control characters."
  (string-trim (replace-regexp-in-string "[[:cntrl:] ]+" " " text)))

(defun memd--say (&rest parts)
  "Show the strings in PARTS as one line."
  (message "memd: %s" (memd--one-line (apply #'concat parts))))

(defun memd--folder ()
  "The nearest folder of this buffer that exists, or nil if it is remote."
  (unless (file-remote-p default-directory)
    (expand-file-name (locate-dominating-file default-directory #'file-directory-p))))

(defun memd--outcome (process)
  "What the finished PROCESS said, as (PROBLEM RESULT)."
  ;; Both streams share the buffer.  The answer, or the error, is the last line.
  (let* ((output (with-current-buffer (process-buffer process) (buffer-string)))
         (line (car (last (split-string output "\n" t))))
         (json-false nil)
         (json-array-type 'list)
         (json-object-type 'alist)
         (json-key-type 'symbol)
         (result (and (zerop (process-exit-status process))
                      (ignore-errors (json-read-from-string line)))))
    (cond ((consp result) (list nil result))
          (line (list (string-remove-prefix "memd: " line) nil))
          (t (list (format "%s ended without an answer" memd-command) nil)))))

(defun memd--call (arguments input done)
  "Run memd with ARGUMENTS and the text INPUT, without waiting.
Call DONE once, with a problem or nil, and the result."
  (let* ((default-directory (or (memd--folder) (expand-file-name "~/")))
         (process-environment (cons "PYTHONIOENCODING=utf-8" process-environment))
         (output (generate-new-buffer " *memd*"))
         (process nil)
         (timer nil)
         (finish (lambda (problem result)
                   (when (buffer-live-p output)
                     (when timer (cancel-timer timer))
                     (when process
                       (set-process-sentinel process #'ignore)
                       (delete-process process))
                     (kill-buffer output)
                     (funcall done problem result)))))
    (condition-case nil
        (setq process
              (make-process
               :name "memd" :buffer output :noquery t
               :command `(,(or (executable-find memd-command) (error "No program")) "--json" ,@arguments)
               :connection-type 'pipe :coding 'utf-8-unix
               :sentinel (lambda (process _event)
                           (unless (process-live-p process)
                             (apply finish (memd--outcome process))))))
      (error (funcall finish (format "can't run %s; set memd-command to its path" memd-command) nil)))
    (when process
      (setq timer (run-at-time memd-timeout nil finish
                               (format "no answer from the daemon in %g s" memd-timeout) nil))
      (ignore-errors                    ; if it ended early, the sentinel says why
        (process-send-string process input)
        (process-send-eof process)))))

(defun memd--ask (arguments input done)
  "Like `memd--call' with ARGUMENTS and INPUT, but DONE gets only a result."
  (memd--call arguments input
              (lambda (problem result)
                (if problem (memd--say problem) (funcall done result)))))

;;;; Showing records

(defun memd--heading (record)
  "One line that says what RECORD is."
  (let-alist record
    (memd--one-line
     (string-join (delq nil (list (format-time-string "%F" .time) (or .name .role .kind) .project
                                  (and .outdated "outdated") (and .contested "contested")
                                  (and .low_trust "low trust")))
                  " · "))))

(defun memd--label (hit)
  "The line for HIT in the picker.  Its id tells it from a namesake."
  (let-alist hit
    (format "%3.0f%%  %s  (%s)  %s"
            (* 100 .relevance)
            (truncate-string-to-width (memd--one-line (or .title .text)) memd--label-width)
            (memd--heading hit)
            (memd--one-line .id))))

(defun memd--open-file (path)
  "Visit PATH, ignoring its local variables now and when it is reverted."
  (add-to-list 'inhibit-local-variables-regexps (concat "\\`" (regexp-quote path) "\\'"))
  (let ((enable-local-variables nil))
    (find-file path)))

(defun memd--open-read-only (name text)
  "Show TEXT in the read-only buffer NAME."
  (with-current-buffer (get-buffer-create name)
    (special-mode)
    (let ((inhibit-read-only t))
      (erase-buffer)
      (insert text))
    (goto-char (point-min))
    (pop-to-buffer (current-buffer))))

(defun memd--open-text (record)
  "Show RECORD in a read-only buffer."
  (memd--open-read-only "*memd record*" (concat (memd--heading record) "\n\n" (alist-get 'text record))))

(defun memd--change-text (change)
  "The lines for CHANGE, a turn that changed a file."
  (let-alist change
    (let ((facts (list .id (format-time-string "%F %R" .time) .agent (and .outdated "outdated"))))
      (mapconcat #'memd--one-line
                 (delq nil (list (string-join (delq nil facts) " · ")
                                 (and .proposal (concat "Before that: " .proposal))
                                 (and .request (concat "User: " .request))
                                 (and .outcome (concat "Agent: " .outcome))
                                 (and .commit (concat (if .inferred "Probably in commit " "Commit ")
                                                      (substring .commit 0 8) ": " .subject))))
                 "\n"))))

(defun memd--open-changes (found)
  "Show the turns that blame has FOUND, or say why there are none."
  (let-alist found
    (if (not .changes)
        (memd--say (or .notice "No recorded turn edited this file."))
      (memd--open-read-only
       "*memd blame*"
       (concat (memd--one-line (format "%s: %d of %d turns. %s" .path (length .changes) .total (or .notice "")))
               "\n\n" (mapconcat #'memd--change-text .changes "\n\n"))))))

(defun memd--open (hit)
  "Open the file of HIT, or show its whole text."
  (let-alist hit
    (cond ((and .path (not (file-remote-p .path)) (file-readable-p .path)) (memd--open-file .path))
          (.partial (memd--ask (list "show" "--" .id) "" #'memd--open-text))
          (t (memd--open-text hit)))))

(defun memd--choose (prompt hits)
  "Ask with PROMPT for one of HITS and open it, once the minibuffer is free."
  (if (active-minibuffer-window)
      (run-at-time 0.2 nil #'memd--choose prompt hits)
    (let* ((choices (mapcar (lambda (hit) (cons (memd--label hit) hit)) hits))
           (table (lambda (text predicate action)
                    (if (eq action 'metadata)
                        '(metadata (category . memd)
                                   (display-sort-function . identity)
                                   (cycle-sort-function . identity))
                      (complete-with-action action choices text predicate))))
           ;; A label starts with a number, which nobody would type.
           (completion-styles (append completion-styles '(substring)))
           (completion-ignore-case t))
      (with-local-quit                  ; timers run with quitting off
        (when-let* ((choice (assoc (completing-read prompt table nil t nil nil (caar choices)) choices)))
          (memd--open (cdr choice)))))))

(defun memd--pick (query options least-relevance if-none)
  "Search for QUERY with OPTIONS, and offer the hits of LEAST-RELEVANCE or more.
Say IF-NONE when there are none."
  (memd--ask `("recall" ,(format "--limit=%d" memd--most-hits) ,@options "-") query
             (lambda (found)
               (let-alist found
                 (if-let* ((hits (seq-filter (lambda (hit) (>= (alist-get 'relevance hit) least-relevance)) .hits)))
                     ;; Not from the sentinel, where waiting for input is unsafe.
                     (run-at-time 0 nil #'memd--choose
                                  (if (equal .mode "words") "memd (by words only): " "memd: ") hits)
                   (memd--say if-none " " .notice))))))

;;;; Commands

;;;###autoload
(defun memd-recall (query)
  "Search memory for QUERY, and open the hit that you choose."
  (interactive "sRecall: ")
  (memd--pick query nil 0 "Nothing matches."))

;;;###autoload
(defun memd-related ()
  "Choose among the notes and rules that fit this file's name and opening."
  (interactive)
  (unless buffer-file-name
    (user-error "memd: this buffer has no file"))
  (let ((opening (save-restriction
                   (widen)
                   (buffer-substring-no-properties 1 (min (point-max) memd--opening-length)))))
    (memd--pick (concat (file-name-nondirectory buffer-file-name) "\n" opening)
                '("--kind=note" "--kind=rule" "--only-project") memd--least-related "No related notes.")))

;;;###autoload
(defun memd-blame (&optional whole-file)
  "Show the turns that changed this line, with their reasons and commits.
With a prefix argument, or WHOLE-FILE, show those of the whole file.
So too in an unsaved buffer, whose lines are not those that git sees."
  (interactive "P")
  (unless buffer-file-name
    (user-error "memd: this buffer has no file"))
  (when (file-remote-p buffer-file-name)
    (user-error "memd: a remote file has no project"))
  (let ((line (unless (or whole-file (buffer-modified-p))
                ;; After the last newline, point is on no line of the file.
                (format ":%d" (line-number-at-pos (max 1 (min (point) (buffer-size))) t)))))
    (memd--ask (list "blame" "--" (concat buffer-file-name line)) "" #'memd--open-changes)))

(defun memd--hand-over ()
  "Give each unanswered note to a process that outlives Emacs.
One that did arrive is only confirmed."
  (let ((default-directory (expand-file-name "~/"))
        (coding-system-for-write 'utf-8-unix))
    (pcase-dolist (`(,text . ,arguments) memd--unanswered)
      (with-demoted-errors "memd: %S"
        (apply #'call-process-region text nil memd-command nil 0 nil arguments)))))

;;;###autoload
(defun memd-remember (start end &optional global)
  "Keep the region from START to END as a note of this project.
With a prefix argument, or GLOBAL, keep it as a global note.
If that fails, the text goes to the kill ring."
  (interactive "r\nP")
  (let* ((text (buffer-substring-no-properties start end))
         (folder (unless global
                   (or (memd--folder)
                       (user-error "memd: a remote file has no project; use a prefix argument for a global note"))))
         (note `(,text "remember" ,@(and folder (list (concat "--project=" folder))) "-")))
    (when (string-blank-p text)
      (user-error "memd: the selection is empty"))
    (setq deactivate-mark t)
    (push note memd--unanswered)
    (add-hook 'kill-emacs-hook #'memd--hand-over)
    (memd--call (cdr note) text
                (lambda (problem kept)
                  (setq memd--unanswered (delq note memd--unanswered))
                  (let-alist kept
                    (if (not problem)
                        (memd--say (if .confirmed "Known already: " "Remembered ") .id "."
                                   (and .redacted " Credentials or private passages were left out.")
                                   (and .contradicts
                                        (format " It may contradict %s." (alist-get 'id (car .contradicts)))))
                      (let ((interprogram-cut-function nil)) ; leave the clipboard alone
                        (kill-new text))
                      (memd--say problem " (the text is in the kill ring)")))))))

(provide 'memd)
;;; memd.el ends here
